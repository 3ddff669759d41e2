# A singleton class for each object. Fixed by one class that includes the module.
FIXED = java.lang.Boolean.get_boolean('fixed')

module Priced
  def price = 7
end

class Item; end

class PricedItem
  include Priced
end

def extended_item
  Item.new.extend(Priced) # finding
end

def total(count)
  Array.new(count) { FIXED ? PricedItem.new : extended_item }.sum { |item| item.price }
end

Java::Rounds.serve { total(300) }
