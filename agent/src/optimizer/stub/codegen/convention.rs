//! Passing a stub's operands: by a downcall, or by one of the JNI methods in [`trampoline`].

use super::call::Operand;
use super::{HANDLE, Local, Writer};
use crate::optimizer::stub::jni_trampoline::{self, JniTrampoline};
use crate::shim::bindings::specialization;
use indyscope_class_file::opcode::*;
use indyscope_jvm_glue::Result;

const OBJECT: &str = "Ljava/lang/Object;";

impl Writer<'_> {
    /// Leaves the stub's answer in `word`.
    pub(super) fn emit_downcall(
        &mut self,
        [token, word]: [Local; 2],
        operands: &[Operand],
    ) -> Result<()> {
        let entry = self.spec.code.stub.entry() as i64;
        self.use_member(specialization::fields::DOWNCALL).push_long(entry);
        self.push(token);
        let mut types = String::new();
        for &operand in operands {
            match operand {
                Operand::Scalar(value) => {
                    self.push(value);
                    types += &value.0.to_string();
                }
                Operand::Array { array, length, element } => {
                    let first = self.get_array_base_offset(element)?;
                    self.push(array).push_long(first);
                    self.push(length);
                    types += &format!("{OBJECT}JI");
                }
            }
        }
        self.entry.downcall_descriptor = format!("(JJ{types})J");
        self.code.invoke(INVOKEVIRTUAL, HANDLE, "invokeBasic", &self.entry.downcall_descriptor);
        self.store_local(word);
        Ok(())
    }

    /// Leaves the stub's answer in `word`.
    pub(super) fn emit_jni_call(
        &mut self,
        [token, word]: [Local; 2],
        operands: &[Operand],
    ) -> Result<()> {
        let (mut arrays, mut words) = (Vec::new(), Vec::new());
        for &operand in operands {
            match operand {
                Operand::Scalar(value) => words.push(Some(value)),
                Operand::Array { array, length, .. } => {
                    arrays.push(array);
                    words.extend([None, Some(length)]);
                }
            }
        }
        let called = self.code.label();
        if let Some(Operand::Array { array, length, element }) =
            self.spec.code.trampoline.copied_input().map(|input| operands[input])
            && let first = self.get_array_base_offset(element)?
            // The last word that is copied must end within the array's padding.
            && first % 8 == 0
        {
            let (too_long, size) = (self.code.label(), element.size());
            self.push(length).push_int((jni_trampoline::COPIED_BYTES / size) as i32);
            self.code.branch(IF_ICMPGT, too_long);
            self.push_trampoline(token).push(array).push_long(first);
            self.push(length).push_int(size as i32);
            let others: Vec<Local> = arrays.iter().copied().filter(|it| it.1 != array.1).collect();
            self.call_with(jni_trampoline::COPYING, &format!("{OBJECT}JII"), &others, &words);
            self.store_local(word).branch(GOTO, called);
            self.bind_label(too_long);
        }
        self.push_trampoline(token);
        match jni_trampoline::SIZES.into_iter().find(|size| size.fits(arrays.len(), words.len())) {
            Some(size) => self.call_with(size, "", &arrays, &words),
            None => self.call_with_arrays_of(&arrays, &words),
        }
        self.store_local(word);
        self.bind_label(called);
        Ok(())
    }

    fn push_trampoline(&mut self, token: Local) -> &mut Self {
        self.code.push_long(std::ptr::from_ref::<JniTrampoline>(&self.spec.code.trampoline) as i64);
        self.push(token);
        self
    }

    /// `pushed` are the types of what follows the trampoline and the token on the stack.
    fn call_with(
        &mut self,
        size: jni_trampoline::TrampolineSignature,
        pushed: &str,
        arrays: &[Local],
        words: &[Option<Local>],
    ) {
        for index in 0..size.arrays {
            match arrays.get(index) {
                Some(&array) => self.push(array),
                None => self.code.op(ACONST_NULL),
            };
        }
        (0..size.words).for_each(|index| self.push_word(words.get(index).copied().flatten()));
        let (arrays, words) = (OBJECT.repeat(size.arrays), "J".repeat(size.words));
        self.call_helper(size.method, &format!("(JJ{pushed}{arrays}{words})J"));
    }

    fn call_with_arrays_of(&mut self, arrays: &[Local], words: &[Option<Local>]) {
        const T_LONG: u8 = 11;
        self.code.push_int(arrays.len() as i32).class_op(ANEWARRAY, "java/lang/Object");
        for (index, &array) in (0..).zip(arrays) {
            self.code.op(DUP).push_int(index);
            self.push(array).op(AASTORE);
        }
        self.code.push_int(words.len() as i32).op(NEWARRAY).op(T_LONG);
        for (index, &word) in (0..).zip(words) {
            self.code.op(DUP).push_int(index);
            self.push_word(word);
            self.code.op(LASTORE);
        }
        self.call_helper("callLarge", "(JJ[Ljava/lang/Object;[J)J");
    }

    fn push_word(&mut self, value: Option<Local>) {
        let Some(value) = value else {
            self.code.op(LCONST_0);
            return;
        };
        self.push(value);
        self.convert_to_raw_bits(value.0);
        if value.0.slots() == 1 {
            self.code.op(I2L);
        }
    }
}
