# A method that is defined anew in every round. Fixed by defining it once.
FIXED = java.lang.Boolean.get_boolean('fixed')

class Order
  def amount = 3
end

def define_tax
  Order.define_method(:tax) { amount * 2 } # finding
end

def total(orders) = orders.sum { |order| order.tax }

define_tax
orders = Array.new(500) { Order.new }
Java::Rounds.serve do
  define_tax unless FIXED
  total(orders)
end
