//! The crate against generated classes and javac's. A real JVM judges its output in the
//! integration tests.

mod call_rewriting;
mod malformed;
mod patching;
mod reading;

use indyscope_class_file::call_rewriting::{Bailout, GuardedClass, find_candidates, guard_calls};
use indyscope_class_file::{
    Class, ClassWriter, ConstantPool, Instruction, MethodWriter, access, decode, opcode,
};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn compiled_classes() -> Vec<&'static [u8]> {
    indyscope_java_shim::SHIM_CLASSES.iter().map(|class| class.bytes).collect()
}

/// A class with one method, `static void run()`, which has this code and then returns.
fn class_running(body: impl FnOnce(&mut MethodWriter)) -> Vec<u8> {
    let mut class = ClassWriter::new(access::PUBLIC, "Sample", "java/lang/Object");
    let mut code = class.method(access::STATIC, "run", "()V");
    body(&mut code);
    code.op(opcode::RETURN);
    code.finish(255, 0).unwrap();
    class.finish().unwrap()
}

fn instructions_of_run(class: &Class) -> Vec<(usize, Instruction)> {
    decode(class.methods[0].code(&class.pool).unwrap().unwrap().bytecode).unwrap()
}

fn guard_all_calls(class: &[u8]) -> Result<GuardedClass, Bailout> {
    let all = find_candidates(&ConstantPool::of_class(class)?);
    guard_calls(class, &all.iter().map(|(index, _)| *index).collect(), "Bootstraps")
}
