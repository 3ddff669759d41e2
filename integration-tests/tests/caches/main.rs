//! Inline caches: they take the calls, and change nothing else.

mod cached;
mod groovy;
mod handles;
mod jruby;
mod language;
mod patterns;

const ASM: &str = "org.ow2.asm:asm-commons:9.7";
const CACHES: &str = "profile=off,optimize=pic";
