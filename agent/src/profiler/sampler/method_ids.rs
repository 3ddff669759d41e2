//! Gives methods the ids that a signal handler needs to name their frames, since it cannot make one.
//!
//! Before JDK 26 HotSpot frees no id, even after its class has unloaded. So only a class that never
//! unloads always gets ids as it is prepared. The others get them within the limits below, and
//! beyond those only when a sample finds one of their methods running.

use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::jni::refs::{Global, Weak};
use indyscope_jvm_glue::jni::{Env, jni_str};
use indyscope_jvm_glue::{Jvmti, Result};
use parking_lot::Mutex;
use std::sync::OnceLock;

/// A loader with fewer classes is most likely that of one script, which will soon unload.
const MIN_LOADER_CLASS_COUNT: u32 = 8;
/// How many classes of such loaders get ids in advance.
const MAX_SCRIPT_CLASS_COUNT: u32 = 256;
/// Once about this much has leaked, no class that can unload gets ids in advance.
const MAX_LEAKED_BYTES: usize = 256 * 1024;
/// One class in this many is tracked to estimate the leak.
const TRACKING_INTERVAL: usize = 32;
/// HotSpot's bookkeeping for the ids of a class that unloads on its own.
const BLOCK_BYTES: usize = 100;

#[derive(Default)]
pub struct MethodIds {
    builtin_loader_class: OnceLock<Global<JClass<'static>>>,
    unloadable: Mutex<UnloadableClasses>,
}

#[derive(Default)]
struct UnloadableClasses {
    /// The identity hash and the class count of recent loaders, indexed by hash.
    loaders: [(u32, u32); 32],
    script_class_count: u32,
    /// Each with the bytes of ids that it stands for.
    tracked: Vec<(Weak<JObject<'static>>, usize)>,
    leaked_bytes: usize,
}

impl UnloadableClasses {
    /// Counts a class, and returns whether it gets ids. `loader_hash` is `None` for a built-in loader.
    fn admit_class(&mut self, loader_hash: Option<u32>) -> bool {
        if self.leaked_bytes > MAX_LEAKED_BYTES {
            return false;
        }
        let Some(hash) = loader_hash else { return true };
        let entry = &mut self.loaders[hash as usize % self.loaders.len()];
        *entry = (hash, if entry.0 == hash { entry.1.saturating_add(1) } else { 1 });
        if entry.1 >= MIN_LOADER_CLASS_COUNT {
            return true;
        }
        self.script_class_count = self.script_class_count.saturating_add(1);
        self.script_class_count <= MAX_SCRIPT_CLASS_COUNT
    }
}

impl MethodIds {
    /// Gives ids to the loaded classes. [`Self::assign_to_class`] does nothing before this.
    pub fn assign_to_loaded_classes(&self, env: &mut Env, jvmti: Jvmti) -> Result<()> {
        let class = env.find_class(jni_str!("jdk/internal/loader/BuiltinClassLoader"))?;
        let _ = self.builtin_loader_class.set(env.new_global_ref(class)?);
        jvmti.for_each_class(env, |env, class| drop(self.assign_to_class(env, jvmti, class)))
    }

    /// Gives ids to the methods of `class`, which is prepared, unless they would leak.
    pub fn assign_to_class(&self, env: &mut Env, jvmti: Jvmti, class: &JClass) -> Result<()> {
        let Some(builtin_loader_class) = self.builtin_loader_class.get() else { return Ok(()) };
        let loader = jvmti.get_class_loader(env, class)?;
        let is_builtin = loader.is_null() || env.is_instance_of(&loader, builtin_loader_class)?;
        let loader_hash = if is_builtin { None } else { Some(jvmti.get_identity_hash(&loader)?) };
        env.delete_local_ref(loader);
        if is_builtin && jvmti.is_modifiable(class) {
            return jvmti.class_methods(class).map(drop);
        }
        if !self.unloadable.lock().admit_class(loader_hash) {
            return Ok(());
        }
        let bytes = BLOCK_BYTES + jvmti.class_methods(class)?.len() * size_of::<usize>();
        if fastrand::usize(..TRACKING_INTERVAL) == 0 {
            let class: &JObject = class;
            let tracked = (env.new_weak_ref(class)?, bytes * TRACKING_INTERVAL);
            self.unloadable.lock().tracked.push(tracked);
        }
        Ok(())
    }

    /// Adds the ids of the classes that have unloaded to the estimate of the leak.
    pub fn count_leaked_ids(&self, env: &Env) {
        let mut tracked = std::mem::take(&mut self.unloadable.lock().tracked);
        let unloaded =
            tracked.extract_if(.., |(class, _)| class.is_garbage_collected(env).unwrap_or(false));
        let leaked_bytes: usize = unloaded.map(|(_, bytes)| bytes).sum();
        let mut unloadable = self.unloadable.lock();
        unloadable.leaked_bytes += leaked_bytes;
        unloadable.tracked.append(&mut tracked);
    }
}

#[test]
fn scripts_stop_getting_ids_and_large_loaders_go_on_until_ids_leak() {
    let mut classes = UnloadableClasses::default();
    let script_count = (1..10_000).filter(|&hash| classes.admit_class(Some(hash))).count();
    assert_eq!(script_count as u32, MAX_SCRIPT_CLASS_COUNT);
    let admitted_count = (0..100).filter(|_| classes.admit_class(Some(20_000))).count();
    assert_eq!(admitted_count as u32, 100 - (MIN_LOADER_CLASS_COUNT - 1));
    classes.leaked_bytes = MAX_LEAKED_BYTES + 1;
    assert!(!classes.admit_class(Some(20_000)) && !classes.admit_class(None));
}
