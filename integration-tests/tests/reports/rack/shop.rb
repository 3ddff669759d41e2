require 'active_support/core_ext/array/access'
require 'active_support/core_ext/hash/keys'
require 'rack'
require 'rack/handler/webrick'

class Cart
  attr_reader :prices

  def initialize(prices)
    @prices = prices
  end
end

module Priced
  def total = prices.sum + shipping
  def shipping = prices.second ? 5 : 0
end

class Shop
  def call(env)
    request = Rack::Request.new(env)
    cart = Cart.new([3, 5, 8])
    cart.extend(Priced) # finding
    body = { path: request.path, total: cart.total }.stringify_keys.inspect
    [200, { 'Content-Type' => 'text/plain' }, [body]]
  end
end

options = { Host: '127.0.0.1', Port: 0, AccessLog: [], Logger: WEBrick::Log.new(nil, 0), ServerName: 'shop' }
Rack::Handler::WEBrick.run(Shop.new, **options) do |server|
  Thread.new do
    $stdin.read
    server.shutdown
  end
  puts "listening on #{server.config[:Port]}"
  $stdout.flush
end
