# RDoc, which is written in Ruby, turns a page of markup into HTML.
require 'rdoc'

page = (1..5).map { |number| <<~MARKUP }.join("\n")
  == Section #{number}

  An *order* has _items_ and a +total+, as in <tt>order.total</tt>. It is
  "checked" first -- see {the guide}[guide.html].

  * First item
  * Second item
    1. Nested
    2. Nested again

  [label] A labelled entry
MARKUP
options = RDoc::Options.new

Java::Rounds.serve { RDoc::Markup::ToHtml.new(options).convert(page) }
