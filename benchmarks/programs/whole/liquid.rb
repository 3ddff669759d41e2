# Liquid renders a catalogue page.
require_relative 'gems'
require 'rubygems' # For base64 and bigdecimal, which JRuby 10 bundles as gems.
require 'liquid'

template = Liquid::Template.parse(<<~PAGE)
  <h1>{{ shop.name | upcase }}</h1>
  {% for product in products %}
    {% assign total = product.price | times: product.stock %}
    <li class="{% cycle 'odd', 'even' %}">{{ forloop.index }}. {{ product.title | escape | truncate: 20 }}
    {% if product.stock > 3 and product.sale %}on sale{% elsif product.stock == 0 %}sold out{% else %}{{ total }}{% endif %}
    {% unless product.tags == empty %}{{ product.tags | join: ', ' | capitalize }}{% endunless %}
    {% case product.kind %}{% when 'book' %}read{% when 'pen' %}write{% else %}use{% endcase %}
    {% capture link %}/products/{{ product.title | downcase | replace: ' ', '-' }}{% endcapture %}{{ link }}</li>
  {% endfor %}
PAGE
products = (1..20).map do |number|
  { 'title' => "Product <#{number}>", 'price' => number * 150, 'stock' => number % 7, 'sale' => number.even?,
    'tags' => %w[new blue].take(number % 3), 'kind' => %w[book pen cup][number % 3] }
end

Java::Rounds.serve { template.render('shop' => { 'name' => 'Corner shop' }, 'products' => products) }
