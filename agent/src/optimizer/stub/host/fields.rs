//! The fields that a callee's specializations have used. Their ids last as long as its task.

use super::Members;
use crate::optimizer::stub::java::JavaObject;
use crate::shim::bindings::handle_table;
use indyscope_class_file::access;
use indyscope_jvm_glue::{Error, Result};
use indyscope_specializer::{ClassId, Field, FieldId, Primitive};

/// `System.setIn`, `setOut` and `setErr` assign these.
const REASSIGNED_FINALS: [&str; 3] =
    ["java.lang.System.in", "java.lang.System.out", "java.lang.System.err"];
const VALUE_CLASSES: [&str; 9] =
    ["String", "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"];

pub struct KnownField {
    pub class: ClassId,
    /// Such as `com.acme.Filter.taps`.
    pub display: String,
    /// `None` for a reference.
    pub primitive: Option<Primitive>,
    /// From the start of its object, or of its class's `Class` object.
    pub offset: i64,
    pub has_static_annotation: bool,
    /// A final instance field that a running constructor or reflection could still assign.
    pub is_untrusted_final: bool,
    flags: u16,
}

impl KnownField {
    pub fn is_volatile(&self) -> bool {
        self.flags & access::VOLATILE != 0
    }
}

#[derive(Default)]
pub struct Fields(Vec<KnownField>);

impl std::ops::Index<FieldId> for Fields {
    type Output = KnownField;

    fn index(&self, field: FieldId) -> &KnownField {
        &self.0[field.0 as usize]
    }
}

/// Whether the compilers of JDK `release` fold the final instance fields of the class `name`.
fn has_trusted_finals(name: &str, release: u32) -> bool {
    let is_hidden = name.contains('/');
    is_hidden
        || match name.rsplit_once('.') {
            Some(("java.lang", simple_name)) => {
                release >= 17 || VALUE_CLASSES.contains(&simple_name)
            }
            // The fields of these are `@Stable`.
            Some(("java.util", simple_name)) => simple_name.starts_with("ImmutableCollections$"),
            Some((package, _)) => package == "java.lang.invoke",
            None => false,
        }
}

impl Fields {
    /// Returns the field that the class of `members` declares with this `name` and `descriptor`.
    pub fn find_field(
        &mut self,
        handles: JavaObject,
        release: u32,
        members: &Members,
        name: &str,
        descriptor: &str,
    ) -> Result<Option<Field>> {
        let (class, display) = (members.class, format!("{}.{name}", members.name));
        let mut named = members.fields.iter().enumerate().filter(|(_, field)| field.name == name);
        let (index, declared) = match (named.next(), named.next()) {
            (Some(only), None) if only.1.descriptor == descriptor => only,
            // An offset is looked up by name alone, which obfuscated code may use twice.
            (Some(_), Some(_)) => {
                return Err(Error::Other(format!("two fields are named {display}")));
            }
            _ => return Ok(None),
        };
        let known =
            self.0.iter().position(|field| field.class == class && field.display == display);
        if known.is_none() {
            let is_untrusted_final = declared.flags & (access::FINAL | access::STATIC)
                == access::FINAL
                && !has_trusted_finals(&members.name, release);
            let is_guarded = is_untrusted_final || REASSIGNED_FINALS.contains(&display.as_str());
            let annotations = members.read_field_annotations(handles, index);
            self.0.push(KnownField {
                class,
                display,
                primitive: descriptor.bytes().next().and_then(Primitive::from_letter),
                offset: handles.call(|env, table| {
                    handle_table::get_field_offset(env, table, class.0 as i32, name)
                })?,
                has_static_annotation: annotations.is_ok_and(|annotations| annotations.is_static),
                is_untrusted_final,
                flags: declared.flags & !if is_guarded { access::FINAL } else { 0 },
            });
        }
        let id = FieldId(known.unwrap_or(self.0.len() - 1) as u32);
        Ok(Some(Field { id, flags: self[id].flags, marked_static: self[id].has_static_annotation }))
    }
}
