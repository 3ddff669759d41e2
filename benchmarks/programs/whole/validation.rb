# ActiveModel casts, validates and serializes orders.
require_relative 'gems'
require 'logger'
# Debian's concurrent-ruby lacks its Java extension, so it is made to use its plain Ruby classes.
require 'concurrent/utility/engine'
def Concurrent.ruby_engine = 'ruby'
require 'active_model'

class Order
  include ActiveModel::Model
  include ActiveModel::Attributes
  include ActiveModel::Dirty
  include ActiveModel::Serialization

  attribute :customer, :string
  attribute :email, :string
  attribute :quantity, :integer
  attribute :price, :float
  attribute :express, :boolean, default: false

  validates :customer, presence: true, length: { maximum: 30 }
  validates :email, format: { with: /\A\S+@\S+\z/ }
  validates :quantity, numericality: { greater_than: 0 }
  validates :express, inclusion: { in: [true, false] }
end

forms = (1..20).map do |number|
  { customer: "Customer #{number}", email: number % 9 == 0 ? 'none' : "c#{number}@example.com",
    quantity: (number % 11).to_s, price: "#{number}.5", express: number.even? ? '1' : '0' }
end

Java::Rounds.serve do
  forms.map do |form|
    order = Order.new(form)
    [order.valid?, order.changed, order.serializable_hash]
  end.inspect
end
