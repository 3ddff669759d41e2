# A short job that ends while the JIT is still at work. Fixed by compiling with C1 alone.
def words(text) = text.downcase.scan(/[a-z]+/)

def index(texts)
  texts.each_with_index.flat_map { |text, at| words(text).map { |word| [word, at] } }
       .group_by(&:first).transform_values { |pairs| pairs.map(&:last).uniq.sort }
end

def table(index)
  index.sort_by { |word, places| [-places.size, word] }
       .map { |word, places| format('%-12s %s', word.capitalize, places.join(', ')) }
end

texts = Array.new(40) { |at| "The #{at.odd? ? 'quick' : 'lazy'} fox jumps over #{'dog ' * (at % 5)}again" }
puts (1..1500).sum { table(index(texts)).size }
