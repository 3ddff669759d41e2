//! A [`Host`] with one class, which has one static method and no objects.

use indyscope_class_file::{self as class_file, ClassWriter, ConstantPool, MethodWriter, access};

use crate::{
    Argument, Bootstrap, Class, ClassId, Field, FieldId, Host, MathRoutine, Method, ObjectId,
    Options, Request, Value,
};

const MAX_SLOTS: u16 = 8;

pub struct FakeHost {
    class_file: Vec<u8>,
    descriptor: &'static str,
}

impl FakeHost {
    /// `assemble` writes the code of a method with this `descriptor`.
    pub fn new(descriptor: &'static str, assemble: impl FnOnce(&mut MethodWriter)) -> Self {
        let mut class = ClassWriter::new(access::FINAL, "Example", "java/lang/Object");
        let mut code = class.method(access::STATIC, "run", descriptor);
        assemble(&mut code);
        code.finish(MAX_SLOTS, MAX_SLOTS).unwrap();
        Self { class_file: class.finish().unwrap(), descriptor }
    }

    /// A request for the method, with all its arguments dynamic.
    pub fn create_request(&self) -> Request {
        let parameter_count =
            class_file::MethodDescriptor::parse(self.descriptor).unwrap().parameters.len();
        Request {
            class: ClassId(0),
            name: "run".into(),
            descriptor: self.descriptor.into(),
            arguments: vec![Argument::Dynamic(Value::Null); parameter_count],
            dynamic_paths: Vec::new(),
            taken_exits: Vec::new(),
            options: Options {
                time_limit: std::time::Duration::from_secs(120),
                ..Options::default()
            },
        }
    }
}

macro_rules! absent {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        $(fn $name(&mut self, $(_: $parameter),*) -> Option<$result> { None })*
    };
}

impl Host for FakeHost {
    fn class(&mut self, _: ClassId) -> Option<Class> {
        Some(Class { name: "Example".into(), initialized: true, ..Class::default() })
    }

    fn constant_pool(&mut self, _: ClassId) -> Option<(u16, Vec<u8>)> {
        Some((
            ConstantPool::of_class(&self.class_file).ok()?.count(),
            self.class_file[10..].to_vec(),
        ))
    }

    fn declared_method(&mut self, _: ClassId, name: &str, descriptor: &str) -> Option<Method> {
        let class = class_file::Class::parse(&self.class_file).ok()?;
        let code = class.method(name, descriptor)?.code(&class.pool).ok()??;
        Some(Method {
            flags: access::STATIC,
            max_locals: code.max_locals,
            code: code.bytecode.to_vec(),
        })
    }

    absent! {
        find_class(ClassId, &str) -> ClassId;
        declared_field(ClassId, &str, &str) -> Field;
        bootstrap(ClassId, u16) -> Bootstrap;
        class_of(ObjectId) -> ClassId;
        as_class(ObjectId) -> ClassId;
        read_field(Option<ObjectId>, FieldId) -> Value;
        array_length(ObjectId) -> u32;
        array_bytes(ObjectId) -> Vec<u8>;
        array_element(ObjectId, u32) -> Value;
        math_routine(&str) -> MathRoutine;
        intern_string(&[u16]) -> ObjectId;
    }
}
