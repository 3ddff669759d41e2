module Shop
  class Book
    def initialize
      @cents = 1250
    end

    def price
      @cents # site: variable
    end

    def größe
      1
    end
  end

  class Comic < Book
    def price
      super # site: super
    end
  end
end

class Pen
  def price
    200
  end

  # The adapter must name this class without asking it.
  %i[name to_s inspect hash].each { |name| define_singleton_method(name) { abort "asked for #{name}" } }

  def self.make
    new # site: self
  end
end

def each_item(items)
  index = 0
  while index < items.size
    yield items[index] # site: yield
    index += 1 # site: literal operand
  end
end

def first_pen(items)
  each_item(items) { |item| return item if item.is_a?(Pen) } # site: return
end

def refuse
  raise ArgumentError, 'refused' # site: raise
end

special = Pen.make
def special.price
  1
end
items = [Shop::Book.new, Shop::Book.new, Shop::Comic.new, special, Pen.new]
total = 0
100.times do
  each_item(items) do |item|
    total += item.price # site: call
  end
  first_pen(items)
  Pen.make # site: class method
  items.first.größe # site: accented
end

begin
  refuse
rescue ArgumentError => e
  puts e.backtrace
end
3.times do
  Pen.class_eval { define_method(:price) { 300 } } # site: invalidation
  items.last.price
end
puts total
