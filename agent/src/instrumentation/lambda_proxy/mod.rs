//! The `lambdas` option: each lambda's objects are of a proxy class, which runs its body through a site.

mod conversion;
mod proxy_class;

use crate::context::Context;
use indyscope_class_file::MethodDescriptor;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Error, Result};
use proxy_class::LambdaProxyClass;

/// Defines the shim's part if the option is on, and returns whether it is.
pub fn define_support(env: &mut Env, context: &Context) -> Result<bool> {
    if context.options.lambdas {
        context.shim.define(env, "lambda_proxy")?;
    }
    Ok(context.options.lambdas)
}

/// Returns a proxy's class file. `interfaces` are joined by `;`. `descriptors` are joined by `.`:
/// those of the factory, the body and the instantiated method, and then the erased ones.
pub fn generate_class(
    [name, interfaces, method, descriptors]: [String; 4],
    body_has_receiver: bool,
    initializes_class: bool,
    is_serializable: bool,
) -> Result<Vec<u8>> {
    let descriptors = descriptors.split('.').map(MethodDescriptor::parse);
    let descriptors =
        descriptors.collect::<indyscope_class_file::Result<Vec<_>>>().map_err(Error::other)?;
    let [factory, body, instantiated, erased @ ..] = &descriptors[..] else {
        return Err(Error::Other(format!("lambda {name} has fewer than 3 descriptors")));
    };
    let proxy = LambdaProxyClass {
        name: &name,
        interfaces: interfaces.split(';').collect(),
        captured: &factory.parameters,
        method: &method,
        erased,
        instantiated,
        body,
        body_has_receiver,
        initializes_class,
        is_serializable,
    };
    proxy.class_file().map_err(Error::other)
}
