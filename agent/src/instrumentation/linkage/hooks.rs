//! The JDK methods whose calls are pointed at `IndyscopeHook`. No instruction moves.

use crate::shim::bindings::hook;
use crate::support::Jvm;
use indyscope_class_file::patch::repoint_method;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::strings::JNIString;
use indyscope_jvm_glue::{ClassFile, Error, Event, Result};

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

struct Patch {
    class: &'static str,
    callee_class: &'static str,
    callees: &'static [&'static str],
}

const PATCHES: [Patch; 3] = [
    Patch { class: NATIVES, callee_class: NATIVES, callees: &["linkCallSiteImpl"] },
    Patch {
        class: "java/lang/invoke/CallSite",
        callee_class: NATIVES,
        callees: &["setCallSiteTargetNormal", "setCallSiteTargetVolatile"],
    },
    Patch {
        class: "java/lang/invoke/SwitchPoint",
        callee_class: "java/lang/invoke/MutableCallSite",
        callees: &["syncAll"],
    },
];

/// Patches the classes that are loaded; the class file hook patches the others as they load. It
/// stays on, or another agent's retransformation would undo the patches.
pub fn install(env: &mut Env, jvm: &Jvm) -> Result<()> {
    jvm.jvmti.set_event(Event::ClassFile, true)?;
    let mut loaded = Vec::new();
    jvm.jvmti.for_each_class(env, |_, class| {
        let name = jvm.jvmti.class_name(class).unwrap_or_default().replace('.', "/");
        loaded.extend(PATCHES.iter().find(|patch| patch.class == name).map(|patch| patch.class));
    })?;
    let classes = loaded.into_iter().map(|name| env.find_class(JNIString::new(name)));
    let classes = classes.collect::<std::result::Result<Vec<_>, _>>()?;
    jvm.jvmti.retransform(&classes.iter().collect::<Vec<_>>())
}

pub fn patch(class: &ClassFile) -> Result<Option<Vec<u8>>> {
    let Some(patch) = PATCHES.iter().find(|patch| patch.class == class.name) else {
        return Ok(None);
    };
    let repoint = |bytes: Vec<u8>, callee: &&str| {
        repoint_method(&bytes, patch.callee_class, callee, hook::CLASS)
    };
    let patched = patch.callees.iter().try_fold(class.bytes.to_vec(), repoint);
    patched
        .map(Some)
        .map_err(|cause| Error::Other(format!("cannot patch {}: {cause}", patch.class)))
}
