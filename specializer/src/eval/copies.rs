//! `System.arraycopy`, and `clone` of an array.

use std::rc::Rc;

use super::state::AbstractValue;
use super::step::wrong_type;
use super::{Evaluator, Step, side_exit, unavailable};
use crate::bytecode::Body;
use crate::ir::{Binary, IntCC, ValueId, ValueType};
use crate::metadata::ResolvedMethod;
use crate::{ExitReason, Primitive};

/// The most elements that are moved with no loop, by `arraycopy` and by `clone`.
const MAX_UNROLLED: i64 = 64;
const MAX_CLONED: i64 = 1024;

impl Evaluator<'_, '_> {
    pub(super) fn run_arraycopy(
        &mut self,
        arraycopy: &ResolvedMethod,
        arguments: &[AbstractValue],
    ) -> Step {
        let &[source, from, target, to, count] = arguments else { return Err(wrong_type()) };
        let [from, to, count] =
            [from, to, count].map(|operand| self.number(operand, ValueType::I32));
        let (from, to, count) = (from?, to?, count?);
        let element = self.element_type(source)?;
        if element != self.element_type(target)? {
            return Err(side_exit(ExitReason::Throws));
        }
        for (array, start) in [(source, from), (target, to)] {
            if element.is_none() {
                self.make_static(start)?;
            }
            let length = self.array_length(array)?;
            let last_start = self.graph.binary(Binary::Sub, length, count);
            for (a, b) in [(ValueId::NONE, count), (ValueId::NONE, start), (start, last_start)] {
                let fits = self.graph.compare(IntCC::SignedLessThanOrEqual, a, b);
                self.require(fits)?;
            }
        }
        if let Some(count @ ..=MAX_UNROLLED) = self.graph.as_constant(count) {
            self.copy_elements((source, from), (target, to), element, count)?;
            return self.go_to(self.state.top().point.at + 1);
        }
        self.push_frame(arraycopy, Rc::new(Body::copying(element)), arguments, 0)
    }

    fn copy_elements(
        &mut self,
        (source, from): (AbstractValue, ValueId),
        (target, to): (AbstractValue, ValueId),
        element: Option<Primitive>,
        count: i64,
    ) -> Step {
        self.consume_budget(count as usize)?;
        let mut values = Vec::new();
        for offset in 0..count {
            let index = self.graph.binary_with(Binary::Add, from, offset);
            values.push(self.load_element(source, index, element)?);
        }
        for (offset, value) in (0..).zip(values) {
            let index = self.graph.binary_with(Binary::Add, to, offset);
            self.store_element(target, index, element, value)?;
        }
        Ok(())
    }

    /// A new array of the same class, with the first `length` elements of `source`.
    pub(super) fn copy_array(
        &mut self,
        source: AbstractValue,
        length: ValueId,
    ) -> Step<AbstractValue> {
        let element = self.element_type(source)?;
        let copy = match element {
            Some(element) => self.new_primitive_array(element, length)?,
            None => {
                let class = self.exact_class(source)?;
                let component = self
                    .metadata
                    .class(class)
                    .and_then(|class| class.component)
                    .ok_or_else(unavailable)?;
                self.new_reference_array(component, length)?
            }
        };
        let count = self.graph.as_constant(length).filter(|&count| count <= MAX_CLONED);
        self.copy_elements(
            (source, ValueId::NONE),
            (copy, ValueId::NONE),
            element,
            count.ok_or_else(|| side_exit(ExitReason::LargeClone))?,
        )?;
        Ok(copy)
    }

    /// The array's length as a constant. One that varies is assumed to be the sample's.
    pub(super) fn assumed_length(&mut self, array: AbstractValue) -> Step<ValueId> {
        let length = self.array_length(array)?;
        match (self.graph.as_constant(length), array, self.heap_objects.samples.get(&length)) {
            (Some(_), ..) => Ok(length),
            (None, AbstractValue::HeapObject(id), Some(&sample)) => {
                self.interface.assume(crate::Assumption::Length(
                    self.heap_objects.objects[id].path.clone(),
                    sample as u32,
                ));
                Ok(self.graph.int(sample as i32))
            }
            _ => Err(side_exit(ExitReason::UnknownCopyLength)),
        }
    }
}
