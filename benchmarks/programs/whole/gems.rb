# Puts the gems of GEM_HOME, or else Debian's, on the load path.
home = ENV.fetch('GEM_HOME', '/usr/share/rubygems-integration/all')
$LOAD_PATH.concat(Dir["#{home}/gems/*/lib", "#{home}/gems/*/lib/concurrent-ruby"])
