//! Lambdas that the method creates, and switches over types.

use std::rc::Rc;

use super::state::{AbstractValue, Shape};
use super::{Evaluator, Step, side_exit};
use crate::ExitReason;
use crate::bytecode::Member;
use crate::ir::ValueType;
use crate::metadata::{Linked, ResolvedMethod};

impl Evaluator<'_, '_> {
    pub(super) fn invoke_dynamic(&mut self, index: u16, site: &Member<Rc<Linked>>) -> Step {
        let from = self.current_class();
        let linked = self
            .metadata
            .link(from, index, site)
            .ok_or_else(|| side_exit(ExitReason::InvokeDynamic))?;
        let result = match *linked {
            Linked::TypeSwitch(ref labels) => {
                let (restart, selector) = (self.pop_number(ValueType::I32)?, self.pop()?);
                let restart = self.make_static(restart)?;
                let case = self.first_case(selector, labels, restart as usize)?;
                AbstractValue::Number(self.graph.int(case))
            }
            Linked::Lambda(lambda) => {
                let object = self.allocate(Shape::Lambda(lambda), None)?;
                for key in (0..site.arity as u32).rev() {
                    let captured = self.pop()?;
                    self.state.set_cell(self.state.heap.len() - 1, key, captured);
                }
                object
            }
        };
        self.push(result);
        Ok(())
    }

    fn first_case(
        &mut self,
        selector: AbstractValue,
        labels: &[String],
        restart: usize,
    ) -> Step<i32> {
        match selector {
            AbstractValue::Null => return Ok(-1),
            AbstractValue::Number(_) => return Err(side_exit(ExitReason::PrimitivePattern)),
            _ => {}
        }
        for (case, label) in (0..).zip(labels).skip(restart) {
            if self.is_instance_of_named(selector, label)? {
                return Ok(case);
            }
        }
        Ok(labels.len() as i32)
    }

    /// If the call reaches the body of a lambda made here: the method to run, and its arguments.
    pub(super) fn lambda_call<T>(
        &self,
        member: &Member<T>,
        arguments: &[AbstractValue],
    ) -> Option<(Rc<ResolvedMethod>, Vec<AbstractValue>)> {
        let (&AbstractValue::Virtual(receiver), passed) = arguments.split_first()? else {
            return None;
        };
        let object = &self.state.heap[receiver];
        let Shape::Lambda(lambda) = object.shape else { return None };
        let lambda = &self.metadata.lambdas[lambda];
        let captured =
            (0..lambda.captured as u32).map(|key| object.get(key).unwrap_or(AbstractValue::Null));
        (member.name == lambda.method.name && member.descriptor == lambda.erased)
            .then(|| (lambda.method.clone(), captured.chain(passed.iter().copied()).collect()))
    }
}
