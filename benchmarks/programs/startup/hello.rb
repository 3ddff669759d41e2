require 'erb'
require 'optparse'

puts ERB.new('Hello, <%= OptionParser.new.parse(ARGV).size %>').result
