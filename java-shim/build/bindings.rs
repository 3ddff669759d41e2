//! Generates the module `bindings` from the compiled shim, so that Rust names no Java member by
//! string and repeats no Java constant. `src/lib.rs` describes the result.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use indyscope_class_file::{
    Attribute, Class, Constant, Member, MethodDescriptor, Result, Type, access,
};
use std::{fs, path::Path};

const PREFIX: &str = "java/lang/invoke/Indyscope";
const ANNOTATION: &str = "Ljava/lang/invoke/IndyscopeBinding;";

#[derive(Default)]
pub struct Bindings {
    modules: String,
    native_methods: String,
}

impl Bindings {
    /// Adds the module of `class`, unless it is nested.
    pub fn add_class(&mut self, class: &Class) -> Result<()> {
        let Some(name) = class.name.strip_prefix(PREFIX).filter(|name| !name.contains('$')) else {
            return Ok(());
        };
        let (mut items, mut fields, mut methods) = (String::new(), String::new(), String::new());
        for (members, references) in [(&class.fields, &mut fields), (&class.methods, &mut methods)]
        {
            for member in members.iter().filter(|member| !member.name.contains('$')) {
                let reference = format!(
                    "ShimMember {{ class: {:?}, name: {:?}, descriptor: {:?}, access: {} }}",
                    class.name, member.name, member.descriptor, member.access
                );
                let constant_name = member.name.to_shouty_snake_case();
                let is_namesake =
                    |other: &&Member| other.name.to_shouty_snake_case() == constant_name;
                if members.iter().filter(is_namesake).count() == 1 {
                    *references +=
                        &format!("pub const {constant_name}: ShimMember = {reference};\n");
                }
                if member.descriptor.starts_with('(') && member.access & access::NATIVE != 0 {
                    self.native_methods += &format!("{reference},\n");
                }
                items += &format_constant(class, member)?;
                if member.annotations(&class.pool)?.iter().any(|it| it.descriptor == ANNOTATION) {
                    items += &format_functions(class, member)?;
                }
            }
        }
        self.modules += &format!(
            "pub mod r#{} {{ use super::*; pub const CLASS: &str = {:?};\n{items}\
             pub mod fields {{ use super::*; {fields} }}\npub mod methods {{ use super::*; {methods} }} }}\n",
            name.to_snake_case(),
            class.name
        );
        Ok(())
    }

    pub fn into_source(self) -> String {
        let Self { modules, native_methods } = self;
        format!("{modules}pub const NATIVE_METHODS: &[ShimMember] = &[{native_methods}];")
    }
}

/// Writes to `output` an enum of the fields of each API class in `classes` that a reply fills.
pub fn write_reply_fields(classes: &Path, output: &Path) {
    let format_enum = |name: &str| {
        let bytes = fs::read(classes.join(name).with_extension("class")).expect("an API class");
        let fields = Class::parse(&bytes).expect("javac writes valid classes").fields;
        let variants: Vec<String> = fields.iter().map(|it| it.name.to_upper_camel_case()).collect();
        format!(
            "#[derive(Clone, Copy, Debug)] pub enum {name}Field {{ {} }}\n\
             impl {name}Field {{ pub const ALL: &[Self] = &[Self::{}]; }}\n",
            variants.join(", "),
            variants.join(", Self::")
        )
    };
    let source = ["SiteProfile", "Finding"].map(format_enum).concat();
    fs::write(output, source).expect("OUT_DIR is writable");
}

fn format_constant(class: &Class, field: &Member) -> Result<String> {
    let Some(&[high, low]) = Attribute::find(&field.attributes, "ConstantValue")
        .filter(|_| field.access & (access::STATIC | access::PRIVATE) == access::STATIC)
    else {
        return Ok(String::new());
    };
    let declared = Type::parse(&field.descriptor)?;
    let value = match class.pool.get(u16::from_be_bytes([high, low])) {
        Constant::Integer(value) if declared == Type::Boolean => (value != 0).to_string(),
        Constant::Integer(value) => value.to_string(),
        Constant::Long(value) => value.to_string(),
        Constant::String(index) => format!("{:?}", class.pool.utf8(index)?),
        _ => return Ok(String::new()),
    };
    Ok(format!("pub const {}: {} = {value};\n", field.name, get_rust_types(declared).0))
}

fn format_functions(class: &Class, member: &Member) -> Result<String> {
    let name = member.name.to_snake_case();
    if !member.descriptor.starts_with('(') {
        let declared = Type::parse(&member.descriptor)?;
        let getter = format_function(class, member, &format!("get_{name}"), &[], declared);
        let setter =
            format_function(class, member, &format!("set_{name}"), &[declared], Type::Void);
        return Ok(getter + &setter);
    }
    let MethodDescriptor { parameters, result } = MethodDescriptor::parse(&member.descriptor)?;
    Ok(match &*member.name {
        "<init>" => format_function(class, member, "new", &parameters, Type::OBJECT),
        _ => format_function(class, member, &name, &parameters, result),
    })
}

fn format_function(
    class: &Class,
    member: &Member,
    name: &str,
    parameters: &[Type],
    result: Type,
) -> String {
    let is_static = member.access & access::STATIC != 0;
    let (mut declarations, receiver) = match is_static || member.name == "<init>" {
        true => (String::new(), "&JObject::null()"),
        false => ("receiver: &JObject, ".to_owned(), "receiver"),
    };
    let mut arguments = String::new();
    for (index, &parameter) in parameters.iter().enumerate() {
        declarations += &format!("argument{index}: {}, ", get_rust_types(parameter).0);
        arguments += &format!("&argument{index}, ");
    }
    format!(
        "pub fn r#{name}<'local>(env: &mut Env<'local>, {declarations}) -> Result<{}> {{\n\
         static BINDING: Binding = Binding::new({:?}, {:?}, {:?}, {is_static});\n\
         BINDING.invoke(env, {receiver}, &[{arguments}]) }}\n",
        get_rust_types(result).1,
        class.name,
        member.name,
        member.descriptor
    )
}

/// The Rust types of a parameter and of a result that Java declares as `declared`.
fn get_rust_types(declared: Type) -> (&'static str, &'static str) {
    let primitive = |name| (name, name);
    match declared {
        Type::Void => primitive("()"),
        Type::Boolean => primitive("bool"),
        Type::Byte => primitive("i8"),
        Type::Char => primitive("u16"),
        Type::Short => primitive("i16"),
        Type::Int => primitive("i32"),
        Type::Long => primitive("i64"),
        Type::Float => primitive("f32"),
        Type::Double => primitive("f64"),
        Type::Object("java/lang/String") => ("&str", "Option<String>"),
        Type::Object("java/lang/Class") => ("&JObject", "JClass<'local>"),
        Type::Array("[B") => ("&[u8]", "Vec<u8>"),
        Type::Array("[I") => ("&[i32]", "Vec<i32>"),
        Type::Array("[J") => ("&[i64]", "Vec<i64>"),
        Type::Array("[Ljava/lang/String;") => ("&JObject", "Vec<String>"),
        Type::Object(_) | Type::Array(_) => ("&JObject", "JObject<'local>"),
    }
}
