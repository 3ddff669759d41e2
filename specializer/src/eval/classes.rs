//! The methods of `java.lang.Class`, whose receiver is always a constant.

use indyscope_class_file::access;

use super::state::AbstractValue;
use super::{Evaluator, Step, unavailable};
use crate::{ClassId, Value};

impl Evaluator<'_, '_> {
    /// The result of the method `name` of `class`. `None` if its bytecode is to be used.
    pub(super) fn run_class_method(
        &mut self,
        class: ClassId,
        name: &str,
        arguments: &[AbstractValue],
    ) -> Step<Option<AbstractValue>> {
        let info = self.metadata.class(class).ok_or_else(unavailable)?;
        let is_interface = info.flags & access::INTERFACE != 0;
        let answer = match (name, arguments) {
            ("getSuperclass", []) => {
                let parent = info.superclass.filter(|_| !is_interface);
                return Ok(Some(parent.map_or(AbstractValue::Null, AbstractValue::Class)));
            }
            ("getComponentType" | "componentType", []) => {
                return Ok(info.component.map(AbstractValue::Class));
            }
            // HotSpot interns the name.
            ("getName", []) => {
                let text: Vec<u16> = self
                    .metadata
                    .binary_name(class)
                    .ok_or_else(unavailable)?
                    .encode_utf16()
                    .collect();
                let string = self.metadata.intern_string(&text).ok_or_else(unavailable)?;
                return Ok(Some(self.constant(Value::Object(string))));
            }
            ("isArray", []) => info.name.starts_with('['),
            ("isInterface", []) => is_interface,
            ("isPrimitive", []) => !is_interface && !self.has_instances(class),
            ("isInstance", &[object]) => {
                object != AbstractValue::Null && self.is_instance_of(object, class)?
            }
            ("isAssignableFrom", &[AbstractValue::Class(other)])
                if self.is_reference_type(other) =>
            {
                self.metadata.is_subtype(other, class).ok_or_else(unavailable)?
            }
            ("isAssignableFrom", &[AbstractValue::Class(other)]) => other == class,
            _ => return Ok(None),
        };
        Ok(Some(AbstractValue::Number(self.graph.int(answer.into()))))
    }

    fn is_reference_type(&mut self, class: ClassId) -> bool {
        self.has_instances(class)
            || self.metadata.class(class).is_some_and(|class| class.flags & access::INTERFACE != 0)
    }
}
