//! True source lines for classes whose line numbers are character offsets.

use crate::shim::bindings::adapters;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JClass;

/// The offset at which each line starts. Empty for a class with ordinary line numbers.
#[derive(Default)]
pub struct LineMap(Vec<i32>);

impl LineMap {
    pub fn read(env: &mut Env, class: &JClass) -> Result<LineMap> {
        adapters::find_line_starts(env, class).map(LineMap)
    }

    /// The source line that the class file's line `number` stands for.
    pub fn translate(&self, number: u32) -> u32 {
        match self.0.is_empty() {
            true => number,
            false => self.0.partition_point(|&start| start as u32 <= number) as u32,
        }
    }
}
