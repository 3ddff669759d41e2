SHAPES = (1..4).map { |side| Class.new { define_method(:area) { side * side } }.new }.cycle.first(1000)

def total(shapes)
  shapes.sum { |shape| shape.area }
end

Java::Rounds.serve { total(SHAPES) }
