# Calls that JRuby's own caches give up on, and every kind of change to what they reach.

module Loud
  def describe(suffix) = "loud " + super # site: module_super
end

MIXINS = (0..3).map { |index| Object.const_set("Mixin#{index}", Module.new) }

class Base
  attr_accessor :size

  def initialize(size) = resize(size)
  def resize(size) = @size = size # site: write
  def double = @size * 2 # site: read
  def label = "base"
  def describe(suffix) = "#{self.class}#{suffix}"
  def combine(a, b = 2, *rest, scale: 1) = [a, b, rest, scale, block_given?]
  def fail_here = raise(ArgumentError, "failed in #{self.class}")
  def match(text) = text =~ /b(.)/ && $1
  def version = 0
  def inspect = "#<#{self.class}>"
  def label_of(other) = label_from(other)
  def label_from(other) = other.label
  def self.create(size) = new(size)

  private

  def secret = "secret"
end

class Middle < Base
  def describe(suffix) = "middle " + super(suffix) # site: super
  def combine(*arguments) = super # site: splat_super
  def fail_here = super
  def self.create(size) = super(size + 1) # site: class_super
end

CLASSES = (0..11).map { |index| Object.const_set("Shape#{index}", Class.new(index.even? ? Base : Middle)) }
Shape3.include(Loud)
Shape4.prepend(Loud)
Shape5.include(Mixin0)
OBJECTS = CLASSES.map.with_index { |type, index| type.create(index).tap { |object| object.resize(index) } }
# JRuby 10.1 has one Java class for each size of integer, and relinks a site when the size changes.
NUMBERS = [1, 100_000] * 6

class Integer
  def successor = self + 1
end

PROBES = [
  ->(object, _) { object.label }, # site: call
  ->(object, _) { object.describe("!") },
  ->(object, _) { object.size }, # site: reader
  ->(object, index) { object.size = index }, # site: writer
  ->(object, index) { [object.resize(index), object.double] },
  ->(object, _) { object.combine(1, 2, 3, 4) },
  ->(object, _) { object.combine(1) { 2 } }, # site: block
  ->(object, _) { object.combine(*[1, 2, 3]) }, # site: splat
  ->(object, index) { index.even? ? object.combine(1, scale: 3) : object.combine(1, **{}) },
  ->(object, _) { object.match("abc") },
  ->(object, index) { object.send(index % 3 == 0 ? :label : :secret) }, # site: send
  ->(object, _) { object.__send__(:describe, "?") }, # site: send_argument
  ->(object, _) { object.send(:combine, 1, 2, 3, 4) },
  ->(object, index) { object.send(:combine, *[1, 2, 3].take(index % 3 + 1)) }, # site: send_splat
  ->(object, index) { object.send(:combine, *[1, index == 0 ? Hash.ruby2_keywords_hash(scale: 5) : 2]) },
  ->(object, index) { object.send(*[index == 0 ? "secret" : :size]) },
  ->(object, index) { object.send(index.even? ? :block_given? : :size) },
  ->(object, index) { object.respond_to?(%i[label secret extra][index % 3]) }, # site: respond_to
  ->(object, index) { object.respond_to?(:secret, index.even?) },
  ->(object, index) { object.is_a?(index % 3 == 0 ? Middle : Mixin0) }, # site: kind_of
  ->(object, index) { (index == 0 ? "text" : object).kind_of?(String) },
  ->(object, _) { Mixin1 === object }, # site: case_equality
  ->(object, index) { OBJECTS[index - 1].label_of(object) },
  ->(object, index) { object.class.create(index).size },
  ->(_, index) { NUMBERS[index].successor }, # site: integer
].freeze

def get_version(object, form) = form ? object.version : object.send(:version) # site: version

# Each raises for some object, or depends on the frame of its caller.
def probe_errors(object, index)
  local = index
  [
    capture { object.fail_here }, # site: raise
    capture { object.send(:fail_here) },
    capture { object.send(:describe, *Array.new(index % 2, "")) },
    capture { (index == 0 ? object.dup.freeze : object).resize(index) },
    capture { (index == 1 ? object.dup.freeze : object).size = index },
    capture { object.label_from(OBJECTS[index - 1]) },
    capture { object.is_a?(index == 0 ? 3 : Base) },
    capture { object.send(:binding).local_variable_get(:local) },
    capture { object.send(:caller, 0, 1) },
  ]
end

def capture
  yield
rescue NameError, ArgumentError, TypeError, FrozenError => error
  [error.class, error.message.gsub(/0x\h+/, ""), error.backtrace.take_while { |line| !line.include?("capture") }]
end

def run_probes
  OBJECTS.flat_map.with_index do |object, index|
    get_version(object, index.even?)
    PROBES.map { |probe| capture { probe.call(object, index) } }
  end
end

def run_error_probes = OBJECTS.map.with_index { |object, index| probe_errors(object, index) }

BODIES = {
  label: ['"%s"', 'defined?(super) ? super + "%s" : "%s"'],
  secret: ['"%s"'],
  extra: ['"%s"'],
  size: ['"%s".size'],
}.freeze

def change_something(random, tag)
  owner = [*CLASSES, *MIXINS, Base, Middle, Loud].sample(random: random)
  name = BODIES.keys.sample(random: random)
  mixin = MIXINS.sample(random: random)
  object = OBJECTS.sample(random: random)
  case random.rand(17)
  when 0, 1 then owner.class_eval("def #{name} = #{BODIES[name].sample(random: random).gsub('%s', tag)}", "changed.rb", 1)
  when 2 then owner.define_method(name) { tag }
  when 3 then owner.instance_methods(false).sort.each { |defined| owner.remove_method(defined) } if CLASSES.include?(owner)
  when 4 then owner.undef_method(name) if CLASSES.include?(owner)
  when 5 then owner.alias_method(name, :double)
  when 6 then owner.include(mixin)
  when 7 then owner.prepend(mixin) if owner.is_a?(Class)
  when 8 then object.extend(mixin)
  when 9 then object.define_singleton_method(name) { tag }
  when 10, 11 then owner.send(%i[public protected private].sample(random: random), name)
  when 12 then owner.define_method(:describe) { |suffix| tag + suffix } if owner != Middle && owner != Loud
  when 13 then CLASSES.sample(random: random).define_method(:respond_to_missing?) { |missing, _| missing == name }
  when 14 then CLASSES.sample(random: random).define_method(:method_missing) { |missing, *| missing == name ? tag : super(missing) }
  when 15 then CLASSES.sample(random: random).define_method(%i[is_a? send respond_to?].sample(random: random)) { |*| tag }
  else refine_class(CLASSES.sample(random: random), name, tag)
  end
end

def refine_class(type, name, tag) = Module.new { refine(type) { define_method(name) { tag } } }

def run_random_changes(seed)
  random = Random.new(seed)
  (1..4).map do |index|
    capture { change_something(random, "#{seed}.#{index}") }
    run_probes
  end
end

# Fails if a call that began after a change was published runs a version from before it.
def run_race
  published = java.util.concurrent.atomic.AtomicLong.new
  is_done = java.util.concurrent.atomic.AtomicBoolean.new
  workers = [true, false].map do |form|
    Thread.new do
      until is_done.get
        OBJECTS.each do |object|
          oldest = published.get
          raise "ran a version before #{oldest}" if get_version(object, form) < oldest
        end
      end
    end
  end
  (1..60).each do |version|
    Base.define_method(:version) { version }
    published.set(version)
    Thread.pass
  end
  is_done.set(true)
  workers.each(&:join).size
end

Java::Steps.serve do |name, argument|
  case name
  when "usual" then Array.new(40) { run_probes }.uniq.inspect
  when "probes" then run_probes.inspect
  when "errors" then Array.new(argument.to_i) { run_error_probes }.uniq.inspect
  when "race" then run_race
  when "random" then run_random_changes(argument.to_i).inspect
  end
end
