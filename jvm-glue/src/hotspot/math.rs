//! The machine code that HotSpot generates for `Math.sin` and its like, and runs in every tier.

use crate::jvmti::call;
use crate::{Event, Jvmti, Result};
use jvmti_sys::{jvmtiEnv, jvmtiEvent, jvmtiEventCallbacks};
use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

type Routine = extern "C" fn(f64, f64) -> f64;

/// Later releases have to be checked: each routine must be a C function that starts at its label.
const NEWEST_KNOWN: u32 = 25;

/// A method, and its routine's label before JDK 25 and from then on.
const LABELS: [(&str, [&CStr; 2]); 7] = [
    ("sin", [c"libmSin", c"dsin"]),
    ("cos", [c"libmCos", c"dcos"]),
    ("tan", [c"libmTan", c"dtan"]),
    ("exp", [c"libmExp", c"dexp"]),
    ("log", [c"libmLog", c"dlog"]),
    ("log10", [c"libmLog10", c"dlog10"]),
    ("pow", [c"libmPow", c"dpow"]),
];

static ADDRESSES: [OnceLock<usize>; LABELS.len()] = [const { OnceLock::new() }; LABELS.len()];

/// For the method of `Math` with this name. One of a single argument ignores the second.
pub fn math_routine(jvmti: Jvmti, method: &str) -> Option<Routine> {
    static LISTED: OnceLock<bool> = OnceLock::new();
    let is_known = || {
        let release =
            jvmti.property("java.vm.specification.version").and_then(|text| text.parse().ok());
        cfg!(target_arch = "x86_64") && release.is_some_and(|release: u32| release <= NEWEST_KNOWN)
    };
    LISTED.get_or_init(|| is_known() && list_routines(jvmti).is_ok()).then_some(())?;
    let address = ADDRESSES[LABELS.iter().position(|(name, _)| *name == method)?].get()?;
    // SAFETY: compiled Java calls this address as a C function, and the JVM never frees it.
    Some(unsafe { std::mem::transmute::<usize, Routine>(*address) })
}

/// In an environment of its own, which leaves the agent's callbacks alone.
fn list_routines(jvmti: Jvmti) -> Result<()> {
    let own = Jvmti::new(jvmti.vm())?;
    let callbacks =
        jvmtiEventCallbacks { DynamicCodeGenerated: Some(note_routine), ..Default::default() };
    // SAFETY: the JVM copies as many bytes as the structure has.
    unsafe { call!(own, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32)? };
    own.set_event(Event::GeneratedCode, true)?;
    // SAFETY: it takes no pointer.
    let listed =
        unsafe { call!(own, GenerateEvents, jvmtiEvent::JVMTI_EVENT_DYNAMIC_CODE_GENERATED) };
    own.set_event(Event::GeneratedCode, false).and(listed)
}

unsafe extern "C" fn note_routine(
    _: *mut jvmtiEnv,
    label: *const c_char,
    start: *const c_void,
    _: i32,
) {
    // SAFETY: JVMTI passes a string that ends in NUL.
    let label = unsafe { CStr::from_ptr(label) };
    if let Some(index) = LABELS.iter().position(|(_, labels)| labels.contains(&label)) {
        ADDRESSES[index].get_or_init(|| start.addr());
    }
}
