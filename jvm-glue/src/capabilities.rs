//! What an environment asks the JVM to allow.

use crate::jvmti::call;
use crate::{Jvmti, Result};
use jvmti_sys::jvmtiCapabilities;

/// Each value is the capability's bit in `jvmtiCapabilities`. HotSpot grants all of these at any time.
#[derive(Clone, Copy, Debug)]
pub enum Capability {
    TagObjects = 0,
    GetBytecodes = 3,
    GetSourceFileName = 11,
    GetLineNumbers = 12,
    GetConstantPool = 35,
    RetransformClasses = 37,
}

impl Jvmti {
    pub fn add_capabilities(self, capabilities: &[Capability]) -> Result<()> {
        let bits =
            capabilities.iter().fold(0u64, |bits, &capability| bits | 1 << capability as u32);
        let capabilities = jvmtiCapabilities {
            _bindgen_bitfield_1_: bits as u32,
            _bindgen_bitfield_2_: (bits >> 32) as u32,
            ..Default::default()
        };
        // SAFETY: the function only reads the structure.
        unsafe { call!(self, AddCapabilities, &capabilities) }
    }
}
