//! Generates a lambda's proxy: a class with the name, interfaces, fields and methods of the one that
//! the JDK made, which reaches the lambda's body through an invokedynamic site.
//!
//! Standing in for that class, where a wrapper would point to it, keeps a lambda one small object
//! and hands the site the captured values as its leading arguments.

use super::conversion::convert;
use crate::shim::HIDDEN_BEFORE_13;
use crate::shim::bindings::lambda_bodies::{CLASS as BOOTSTRAPS, methods};
use indyscope_class_file::access::*;
use indyscope_class_file::opcode::*;
use indyscope_class_file::{ClassWriter, MethodDescriptor, MethodWriter, Result, Type};

const OBJECT: &str = "java/lang/Object";
/// Holds the one site of a lambda that has bridges.
const SHARED_METHOD: &str = "indyscope$body";

pub struct LambdaProxyClass<'a> {
    pub name: &'a str,
    pub interfaces: Vec<&'a str>,
    pub captured: &'a [Type<'a>],
    pub method: &'a str,
    /// The interface's method and its bridges.
    pub erased: &'a [MethodDescriptor<'a>],
    /// The same with its type arguments filled in.
    pub instantiated: &'a MethodDescriptor<'a>,
    /// The captured values first. A constructor returns its object.
    pub body: &'a MethodDescriptor<'a>,
    pub body_has_receiver: bool,
    pub initializes_class: bool,
    pub is_serializable: bool,
}

impl LambdaProxyClass<'_> {
    pub fn class_file(&self) -> Result<Vec<u8>> {
        let mut class = ClassWriter::new(FINAL | SUPER | SYNTHETIC, self.name, OBJECT);
        self.interfaces.iter().for_each(|name| class.interface(name));
        for (position, captured) in self.captured.iter().enumerate() {
            class.field(PRIVATE | FINAL, &field_name(position), &captured.to_string());
        }
        self.constructor(&mut class)?;
        for (position, erased) in self.erased.iter().enumerate() {
            let access = if position == 0 { PUBLIC } else { PUBLIC | BRIDGE };
            self.interface_method(class.method(access, self.method, &erased.to_string()), erased)?;
        }
        if self.has_bridges() {
            self.shared_method(&mut class)?;
        }
        if self.is_serializable {
            self.write_replace(&mut class)?;
        }
        class.finish()
    }

    fn has_bridges(&self) -> bool {
        self.erased.len() > 1
    }

    fn taking_captured<'a>(&'a self, result: Type<'a>) -> MethodDescriptor<'a> {
        MethodDescriptor { parameters: self.captured.to_vec(), result }
    }

    fn constructor(&self, class: &mut ClassWriter) -> Result<()> {
        let mut code =
            class.method(PRIVATE, "<init>", &self.taking_captured(Type::Void).to_string());
        code.load(Type::OBJECT, 0).invoke(INVOKESPECIAL, OBJECT, "<init>", "()V");
        let mut slot = 1;
        for (position, &captured) in self.captured.iter().enumerate() {
            code.load(Type::OBJECT, 0).load(captured, slot);
            code.field(PUTFIELD, self.name, &field_name(position), &captured.to_string());
            slot += captured.slots();
        }
        code.op(RETURN);
        code.finish(3, slot)
    }

    fn load_captured(&self, code: &mut MethodWriter, count: usize) {
        for (position, captured) in self.captured.iter().enumerate().take(count) {
            code.load(Type::OBJECT, 0);
            code.field(GETFIELD, self.name, &field_name(position), &captured.to_string());
        }
    }

    fn interface_method(&self, mut code: MethodWriter, erased: &MethodDescriptor) -> Result<()> {
        code.annotate(HIDDEN_BEFORE_13);
        self.load_captured(&mut code, self.captured.len());
        let expected = self.body.parameters.iter().skip(self.captured.len());
        let mut slot = 1;
        for ((&actual, &instantiated), &expected) in
            erased.parameters.iter().zip(&self.instantiated.parameters).zip(expected)
        {
            convert(code.load(actual, slot), actual, instantiated, expected);
            slot += actual.slots();
        }
        self.check_receiver(&mut code, erased);
        if self.has_bridges() {
            code.invoke(INVOKESTATIC, self.name, SHARED_METHOD, &self.body.to_string());
        } else {
            self.site(&mut code);
        }
        convert(&mut code, self.body.result, erased.result, erased.result);
        code.return_value(erased.result);
        code.finish(self.body.parameter_slots() + 2, slot)
    }

    /// A method handle would meet a null receiver in a frame that stack traces show.
    fn check_receiver(&self, code: &mut MethodWriter, erased: &MethodDescriptor) {
        let receiver = self.captured.iter().chain(&erased.parameters).next();
        if self.body_has_receiver && receiver.is_some_and(|receiver| receiver.is_reference()) {
            if self.captured.is_empty() {
                code.load(Type::OBJECT, 1);
            }
            self.load_captured(code, 1);
            code.invoke(INVOKEVIRTUAL, OBJECT, "getClass", "()Ljava/lang/Class;").op(POP);
        }
    }

    fn site(&self, code: &mut MethodWriter) {
        if self.initializes_class {
            code.invoke_dynamic(
                BOOTSTRAPS,
                methods::INITIALIZER.name,
                "indyscope$initializer",
                "()Z",
            )
            .op(POP);
        }
        code.invoke_dynamic(BOOTSTRAPS, methods::BODY.name, self.method, &self.body.to_string());
    }

    fn shared_method(&self, class: &mut ClassWriter) -> Result<()> {
        let access = PRIVATE | STATIC | SYNTHETIC;
        let mut code = class.method(access, SHARED_METHOD, &self.body.to_string());
        self.site(code.annotate(HIDDEN_BEFORE_13).load_all(&self.body.parameters, 0));
        code.return_value(self.body.result);
        code.finish(self.body.parameter_slots() + 2, self.body.parameter_slots())
    }

    /// Answers as the JDK's own class would for the same captured values.
    fn write_replace(&self, class: &mut ClassWriter) -> Result<()> {
        let descriptor = self.taking_captured(Type::OBJECT);
        let mut code = class.method(PRIVATE | FINAL, "writeReplace", "()Ljava/lang/Object;");
        self.load_captured(&mut code, self.captured.len());
        let site_name = "indyscope$serialized";
        code.invoke_dynamic(
            BOOTSTRAPS,
            methods::SERIALIZED.name,
            site_name,
            &descriptor.to_string(),
        )
        .op(ARETURN);
        code.finish(descriptor.parameter_slots() + 1, 1)
    }
}

fn field_name(position: usize) -> String {
    format!("arg${}", position + 1)
}
