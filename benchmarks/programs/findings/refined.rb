# Arithmetic in the scope of a refinement. Fixed by moving it to another file.
require_relative 'plain_checksum'

FIXED = java.lang.Boolean.get_boolean('fixed')

module Shouting
  refine(String) { def shout = upcase }
end

using Shouting

def refined_checksum(values) = values.inject(0) { |sum, value| (sum * 31 + value) % 1009 } # finding

VALUES = (1..1000).to_a
Java::Rounds.serve { FIXED ? plain_checksum(VALUES) : refined_checksum(VALUES) }
