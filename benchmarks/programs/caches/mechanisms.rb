# One kind of Ruby dispatch, named by the argument, over 1,200 objects of 12 classes.
module Taxed
  def net(amount) = super(amount) + 1
end

class Item
  attr_reader :weight

  def initialize(weight) = @weight = weight
  def price = 3
  def discount = 1
  def reweigh(weight) = @weight = @weight + weight - weight
  def gross(amount) = amount + 1
  def net(amount) = amount - 1
end

class Book < Item
  include Taxed

  def gross(amount) = super(amount) + 1
end

class Integer
  def to_cents = self
end

TYPES = (0..11).map { |index| Object.const_set("Type#{index}", Class.new(index.even? ? Item : Book)) }
ITEMS = Array.new(1200) { |index| TYPES[index % TYPES.size].new(2) }
BOOKS = Array.new(1200) { Book.new(2) }
NUMBERS = [1, 100_000] * 600

MECHANISMS = {
  "call" => [ITEMS, "item.price"],
  "attribute" => [ITEMS, "item.weight"],
  "variable" => [ITEMS, "item.reweigh(1)"],
  "super" => [BOOKS, "item.gross(1)"],
  "module_super" => [BOOKS, "item.net(1)"],
  "send" => [BOOKS, "item.send(index.even? ? :price : :discount)"],
  "respond_to" => [ITEMS, "item.respond_to?(:to_str)"],
  "kind_of" => [ITEMS, "item.kind_of?(Taxed)"],
  "case_equality" => [BOOKS, "Comparable === item"],
  "integer" => [NUMBERS, "item.to_cents"],
}.freeze

# The expression is written into the loop, since a yield would cost more than most of them.
def define_round(mechanism)
  items, expression = MECHANISMS.fetch(mechanism)
  Object.class_eval(<<~RUBY, __FILE__, __LINE__ + 1)
    def run_#{mechanism}(items, result = nil, index = 0)
      while (item = items[index])
        result = (#{expression})
        index += 1
      end
      result
    end
  RUBY
  round = method("run_#{mechanism}")
  -> { round.call(items) }
end

Java::Rounds.serve(&define_round(ARGV[0]))
