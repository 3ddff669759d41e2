//! What makes sites: the hook in the JDK's linkage, rewritten calls, and lambda proxy classes.

pub mod call_rewriting;
pub mod lambda_proxy;
pub mod linkage;
