# PP and ERB, which are written in Ruby, lay out nested data and compile a template.
require 'erb'
require 'pp'

Item = Struct.new(:sku, :price, :tags)
orders = (1..10).map do |number|
  { id: number, customer: "Customer #{number}", items: (1..3).map { Item.new(_1, _1 * 1.5, %i[new sale]) } }
end
template = "<% orders.each do |order| -%>\n<li><%= order[:id] %></li>\n<% end -%>\n" * 10

Java::Rounds.serve { PP.pp(orders, +'', 60) + ERB.new(template, trim_mode: '-').src }
