//! Reads an `IndyscopeLinkRequest`.

use crate::shim::bindings::{adapter, link_request as java};
use crate::sites::line_map::LineMap;
use crate::sites::{CallSiteDescriptor, OptionalAttributes, Site, SourceLocation, parse_kind};
use crate::support::interner::intern;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::{Handle, Jvmti, Result, StackFrame};

pub fn read_location(
    env: &mut Env,
    jvmti: Jvmti,
    request: &JObject,
    caller: &JClass,
    instruction: StackFrame,
) -> Result<SourceLocation> {
    let creator = java::get_creator(env, request)?;
    // SAFETY: it is 0, or the handle of a site that the class being linked keeps reachable.
    if let Some(creator) = unsafe { Handle::<Site>::from_long(creator) }.get() {
        return Ok(SourceLocation { instruction, ..creator.location.clone() });
    }
    let (class, method) = (jvmti.class_name(caller)?, jvmti.method_name(instruction.method)?);
    let adapter = java::get_adapter(env, request)?;
    let readable_name = match adapter.is_null() {
        true => java::get_method(env, request)?,
        false => adapter::method_name(env, &adapter, &class, &method.name)?,
    };
    let line = u32::try_from(java::get_line(env, request)?).ok().filter(|&line| line > 0);
    let line_map = LineMap::read(env, caller)?;
    Ok(SourceLocation {
        instruction,
        bci: instruction.bci as u32,
        class: intern(class),
        method: intern(readable_name.unwrap_or(method.name)),
        descriptor: intern(method.descriptor),
        file: java::get_file(env, request)?.or_else(|| jvmti.source_file(caller)).map(intern),
        line: line.or_else(|| {
            Some(line_map.translate(jvmti.line_at(instruction.method, instruction.bci)?))
        }),
        origin: java::get_origin(env, request)?.map(intern),
    })
}

pub fn read_descriptor(
    env: &mut Env,
    request: &JObject,
    unwrapped: Option<String>,
) -> Result<CallSiteDescriptor> {
    let attributes = OptionalAttributes {
        unwrapped,
        bootstrap_arguments: java::get_bootstrap_arguments(env, request)?,
        labels: java::get_labels(env, request)?,
        components: java::get_components(env, request)?,
        spreads_arguments: java::get_spreads_arguments(env, request)?,
    };
    Ok(CallSiteDescriptor {
        kind: parse_kind(&java::get_kind(env, request)?.unwrap_or_default()),
        name: intern(java::get_name(env, request)?.unwrap_or_default()),
        bootstrap: intern(java::get_bootstrap(env, request)?.unwrap_or_default()),
        call_type: intern(java::get_descriptor(env, request)?.unwrap_or_default()),
        receiver: u8::try_from(java::get_receiver(env, request)?).ok(),
        first_argument: java::get_first_argument(env, request)? as u8,
        is_runtime_internal: java::get_is_runtime_internal(env, request)?,
        has_adapter: java::get_has_adapter(env, request)?,
        cache_entries: java::get_cache_entries(env, request)? as u32,
        cache_setting: java::get_cache_setting(env, request)?.map(intern),
        cache_by_arguments: java::get_cache_by_arguments(env, request)?,
        attributes: (attributes != OptionalAttributes::default()).then(|| Box::new(attributes)),
    })
}
