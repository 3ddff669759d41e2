//! Keeps each stub's code for as long as a thread could be in it.
//!
//! Only a specialization's entry class calls its stub, and the JVM unloads no class that has a frame
//! on some stack. So the code is freed once that class is gone.

use super::jni_trampoline::JniTrampoline;
use indyscope_jvm_glue::Jvmti;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::refs::Weak;
use indyscope_specializer::Stub;
use std::mem::ManuallyDrop;
use std::sync::Arc;

pub struct Code {
    pub stub: Stub,
    pub trampoline: JniTrampoline,
}

/// Dropping it frees no code, since daemon threads still run stubs while the JVM exits.
#[derive(Default)]
pub struct CodeMemory(ManuallyDrop<Vec<(Weak<JObject<'static>>, Arc<Code>)>>);

impl CodeMemory {
    /// Keeps `code` until `entry_class` unloads. Call this before that class can run.
    pub fn keep_while_loaded(&mut self, entry_class: Weak<JObject<'static>>, code: Arc<Code>) {
        self.0.push((entry_class, code));
    }

    pub fn bytes_in_use(&self) -> usize {
        self.0.iter().map(|(_, code)| code.stub.memory_bytes()).sum()
    }

    pub fn free_unreachable(&mut self, jvmti: Jvmti) {
        let before = self.bytes_in_use();
        // Fails only if the JVM is out of memory, and the next sweep tries again.
        let _ = jvmti.with_env(|env| {
            self.0.retain(|(class, _)| !class.is_garbage_collected(env).unwrap_or(false));
            Ok(())
        });
        let after = self.bytes_in_use();
        if after < before {
            tracing::debug!("freed {} bytes of stub code; {after} are in use", before - after);
        }
    }
}
