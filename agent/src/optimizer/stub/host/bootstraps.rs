//! Tells what a call site does from its static arguments, since the JVM does not say which bootstrap it has.

use indyscope_class_file::ConstantPool;
use indyscope_specializer::{Bootstrap, Handle};

/// `read_arguments` returns the result of `IndyscopeBootstraps.readArguments`.
pub fn recognize_bootstrap(
    pool: &ConstantPool,
    index: u16,
    read_arguments: impl FnOnce() -> Option<Vec<String>>,
) -> Option<Bootstrap> {
    let site = pool.dynamic(index).ok().filter(|_| !has_foreign_bootstrap(pool))?;
    let arguments = read_arguments().filter(|words| !words.is_empty())?;
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [erased, kind, owner, name, descriptor, instantiated] if erased.starts_with('(') => {
            let [owner, name, descriptor] = [owner, name, descriptor].map(String::from);
            let target = Handle { kind: kind.parse().ok()?, owner, name, descriptor };
            Some(Bootstrap::Lambda {
                erased: erased.into(),
                instantiated: instantiated.into(),
                target,
            })
        }
        ref labels if site.name == "typeSwitch" => {
            Some(Bootstrap::TypeSwitch(labels.iter().map(|&label| label.into()).collect()))
        }
        _ => None,
    }
}

/// The JDK's own bootstraps differ in their arguments. Any other might take the same and mean something else.
fn has_foreign_bootstrap(pool: &ConstantPool) -> bool {
    pool.iter().filter_map(|(index, _)| pool.method_handle(index).ok()).any(|(_, method)| {
        let is_bootstrap =
            method.descriptor.starts_with("(Ljava/lang/invoke/MethodHandles$Lookup;")
                || method.descriptor.ends_with("CallSite;");
        is_bootstrap && !method.owner.starts_with("java/")
    })
}
