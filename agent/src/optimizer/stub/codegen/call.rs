//! Passing a stub's inputs, and acting on the word that it returns: see [`status`].

use super::{Local, Writer};
use crate::shim::bindings::{specialization, striped_counter, stubs};
use indyscope_class_file::opcode::*;
use indyscope_class_file::{Label, Type};
use indyscope_jvm_glue::{Error, Result};
use indyscope_specializer::{Convention, Input, Primitive, Returned, Returns, status};

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Scalar(Local),
    Array { array: Local, length: Local, element: Primitive },
}

fn box_class(primitive: Primitive) -> String {
    match primitive {
        Primitive::Int => "java/lang/Integer".into(),
        Primitive::Char => "java/lang/Character".into(),
        other => format!("java/lang/{other:?}"),
    }
}

impl Writer<'_> {
    pub(super) fn emit_stub_call(&mut self) -> Result<()> {
        let stub = &self.spec.code.stub;
        let operands: Vec<Operand> =
            stub.inputs.iter().map(|input| self.load_operand(input)).collect::<Result<_>>()?;
        // Reading a path can miss, which must not happen once the stub has run.
        let holders = stub.outputs.iter().map(|output| self.field_address(&output.field));
        let holders: Vec<(Local, i64)> = holders.collect::<Result<_>>()?;
        let results = self.possible_results(&operands)?;

        let [token, word] = [(); 2].map(|()| {
            self.code.op(LCONST_0);
            self.store_new_local(Type::Long)
        });
        let [again, suspended, exit, done] = [(); 4].map(|()| self.code.label());
        self.bind_label(again);
        match self.spec.convention {
            Convention::Registers => self.emit_downcall([token, word], &operands)?,
            _ => self.emit_jni_call([token, word], &operands)?,
        }
        self.push(word)
            .push_int(48)
            .op(LUSHR)
            .op(L2I)
            .push_int(status::TAG as i32)
            .branch(IF_ICMPNE, done);
        self.branch_on_kind(token, status::ESCAPED, done);
        self.push(word);
        self.store_local(token);
        self.branch_on_kind(word, status::SUSPENDED, suspended);
        self.branch_on_kind(word, status::ESCAPED, again);
        self.branch_on_kind(word, status::EXIT, exit);
        self.allocate_as_asked(&operands, [token, word], again, exit);

        stubs::methods::LET_SAFEPOINT_IN
            .emit(&mut self.bind_label(suspended).code)
            .branch(GOTO, again);

        self.bind_label(exit).push_specialization();
        specialization::methods::RECORD_EXIT.emit(self.push(word));
        self.use_member(specialization::fields::FALLBACK);
        self.emit_tail_call();

        self.bind_label(done).store_outputs(&operands, &holders);
        striped_counter::methods::COUNT.emit(self.use_member(specialization::fields::CALLS));
        self.return_result(word, &results);
        Ok(())
    }

    fn branch_on_kind(&mut self, word: Local, kind: u64, target: Label) {
        self.push(word).op(L2I).push_int(status::KIND_MASK as i32).op(IAND);
        self.code.push_int(kind as i32).branch(IF_ICMPEQ, target);
    }

    fn load_operand(&mut self, input: &Input) -> Result<Operand> {
        let mut pushed = Type::Int;
        match input {
            Input::Scalar(path, kind) => pushed = self.push_primitive(path, *kind)?,
            Input::Length(array) => self.push_length(array)?,
            Input::Same(one, other) => {
                self.push_both(one, other)?;
                stubs::methods::SAME.emit(&mut self.code);
            }
            Input::IsNull(path) => {
                let value = self.load_reference(path)?;
                self.push(value).op(ACONST_NULL);
                stubs::methods::SAME.emit(&mut self.code);
            }
            Input::Array { path, element, .. } => {
                let array = self.load_reference(path)?;
                self.push(array)
                    .class_op(CHECKCAST, &format!("[{}", element.letter()))
                    .op(ARRAYLENGTH);
                return Ok(Operand::Array {
                    array,
                    length: self.store_new_local(Type::Int),
                    element: *element,
                });
            }
            Input::NewArray { element, length } => return Ok(self.new_array(*element, *length)),
            Input::Outputs => {
                let words = 2 * self.spec.code.stub.outputs.len() as u32;
                return Ok(self.new_array(Primitive::Long, Some(words)));
            }
        }
        Ok(Operand::Scalar(self.store_new_local(pushed)))
    }

    /// With no length it is empty, and counts as missing until the stub asks for it.
    fn new_array(&mut self, element: Primitive, length: Option<u32>) -> Operand {
        let miss = self.miss;
        self.push_class(element).code.push_int(length.unwrap_or(0) as i32);
        self.allocate();
        let array = self.store_new_local(Type::OBJECT);
        self.push(array).branch(IFNULL, miss).push_int(length.map_or(-1, |length| length as i32));
        Operand::Array { array, length: self.store_new_local(Type::Int), element }
    }

    fn push_class(&mut self, primitive: Primitive) -> &mut Self {
        self.code.field(GETSTATIC, &box_class(primitive), "TYPE", "Ljava/lang/Class;");
        self
    }

    fn allocate(&mut self) {
        stubs::methods::NEW_ARRAY.emit(&mut self.code);
    }

    /// Falls through if the word names no array that can be allocated.
    fn allocate_as_asked(
        &mut self,
        operands: &[Operand],
        [token, word]: [Local; 2],
        again: Label,
        exit: Label,
    ) {
        for (index, input) in self.spec.code.stub.inputs.iter().enumerate() {
            let (Input::NewArray { length: None, .. }, Operand::Array { array, length, element }) =
                (input, operands[index])
            else {
                continue;
            };
            let other = self.code.label();
            self.push(word)
                .op(L2I)
                .push_int(0xfffc)
                .op(IAND)
                .push_int((index as i32) << 2)
                .branch(IF_ICMPNE, other);
            self.push(word).push_int(16).op(LUSHR).op(L2I);
            self.store_local(length);
            self.push_class(element).push(length);
            self.allocate();
            self.store_local(array);
            self.push(array).branch(IFNULL, exit).op(LCONST_0);
            self.store_local(token).branch(GOTO, again);
            self.bind_label(other);
        }
        self.code.branch(GOTO, exit);
    }

    fn store_outputs(&mut self, operands: &[Operand], holders: &[(Local, i64)]) {
        let stub = &self.spec.code.stub;
        let position = stub.inputs.iter().position(|input| *input == Input::Outputs);
        let Some(Operand::Array { array, .. }) = position.map(|position| operands[position]) else {
            return;
        };
        for (index, (output, &(holder, offset))) in (0..).zip(stub.outputs.iter().zip(holders)) {
            self.push(array).push_int(index);
            self.push(holder).push_long(offset).push_int(output.kind.size() as i32);
            stubs::methods::STORE.emit(&mut self.code);
        }
    }

    /// The variable of each reference that the stub may choose; `None` for null.
    fn possible_results(&mut self, operands: &[Operand]) -> Result<Vec<Option<Local>>> {
        let Returns::OneOf(choices) = &self.spec.code.stub.returns else {
            return Ok(Vec::new());
        };
        let variable = |choice: &Returned| match choice {
            Returned::Null => Ok(None),
            Returned::AccessPath(path) => self.load_reference(path).map(Some),
            Returned::NewArray(input) => match operands.get(*input) {
                Some(Operand::Array { array, .. }) => Ok(Some(*array)),
                _ => Err(Error::other("a stub returns an array that it was not given")),
            },
        };
        choices.iter().map(variable).collect()
    }

    fn return_result(&mut self, word: Local, choices: &[Option<Local>]) {
        match self.spec.code.stub.returns {
            Returns::Void => _ = self.code.op(RETURN),
            Returns::Primitive(kind) => {
                self.push_result(word, kind);
                self.code.return_value(super::basic(Some(kind)));
            }
            Returns::Boxed(kind) => {
                let class = box_class(kind);
                self.push_result(word, kind);
                self.code.invoke(
                    INVOKESTATIC,
                    &class,
                    "valueOf",
                    &format!("({})L{class};", kind.letter()),
                );
                self.code.op(ARETURN);
            }
            Returns::OneOf(_) => {
                for (index, choice) in (0..).zip(choices) {
                    let (Some(choice), other) = (choice, self.code.label()) else { continue };
                    self.push(word).op(L2I).push_int(index).branch(IF_ICMPNE, other);
                    self.push(*choice).op(ARETURN);
                    self.bind_label(other);
                }
                self.code.op(ACONST_NULL).op(ARETURN);
            }
        }
    }

    fn push_result(&mut self, word: Local, kind: Primitive) {
        let code = self.push(word);
        match kind {
            Primitive::Long => code,
            Primitive::Double => {
                code.invoke(INVOKESTATIC, "java/lang/Double", "longBitsToDouble", "(J)D")
            }
            Primitive::Float => {
                code.op(L2I).invoke(INVOKESTATIC, "java/lang/Float", "intBitsToFloat", "(I)F")
            }
            _ => code.op(L2I),
        };
    }
}
