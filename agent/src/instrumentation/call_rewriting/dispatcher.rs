//! Generates the class through which one rewritten virtual or interface call is made.
//!
//! The JIT compilers inline such a call by the classes that its own instruction has met. Method
//! handles share one instruction, so each site is given a class with nothing but a copy of its own.

use indyscope_class_file::opcode::{INVOKEINTERFACE, INVOKEVIRTUAL};
use indyscope_class_file::{ClassWriter, MethodDescriptor, Result, access};

/// The site's first parameter is the class that the call names.
pub fn generate_class(
    name: &str,
    method: &str,
    site_descriptor: &str,
    on_interface: bool,
) -> Result<Vec<u8>> {
    let opcode = if on_interface { INVOKEINTERFACE } else { INVOKEVIRTUAL };
    let site = MethodDescriptor::parse(site_descriptor)?;
    let receiver = site.parameters.split_first();
    let Some((Some(owner), arguments)) = receiver.map(|(first, rest)| (first.class_name(), rest))
    else {
        return Err(indyscope_class_file::Error::BadDescriptor(site_descriptor.into()));
    };
    let called = MethodDescriptor { parameters: arguments.to_vec(), result: site.result };

    let mut class = ClassWriter::new(access::FINAL | access::SYNTHETIC, name, "java/lang/Object");
    let mut code = class.method(access::STATIC, "call", site_descriptor);
    code.annotate(crate::shim::HIDDEN_BEFORE_13).load_all(&site.parameters, 0);
    code.invoke(opcode, owner, method, &called.to_string()).return_value(site.result);
    code.finish(site.parameter_slots() + 1, site.parameter_slots())?;
    class.finish()
}
