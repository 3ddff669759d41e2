# The fixed form of refined.rb's method, in a file without `using`.
def plain_checksum(values) = values.inject(0) { |sum, value| (sum * 31 + value) % 1009 }
