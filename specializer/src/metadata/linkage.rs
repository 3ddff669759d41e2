//! The `invokedynamic` sites whose meaning is known.

use std::rc::Rc;

use indyscope_class_file::{MethodDescriptor, access};

use super::{MetadataCache, ResolvedMethod};
use crate::bytecode::{Body, Member};
use crate::{Bootstrap, ClassId, Method};

pub(crate) enum Linked {
    TypeSwitch(Vec<String>),
    /// An index into [`MetadataCache::lambdas`].
    Lambda(usize),
}

pub(crate) struct Lambda {
    pub interface: ClassId,
    /// The descriptor of the interface's method.
    pub erased: String,
    pub captured: usize,
    /// Has the name of the interface's method; see [`Body::lambda`].
    pub method: Rc<ResolvedMethod>,
}

impl MetadataCache<'_> {
    pub fn link(
        &mut self,
        from: ClassId,
        index: u16,
        site: &Member<Rc<Linked>>,
    ) -> Option<Rc<Linked>> {
        site.resolved.get_or_init(|| self.link_uncached(from, index, site).map(Rc::new)).clone()
    }

    fn link_uncached(
        &mut self,
        from: ClassId,
        index: u16,
        site: &Member<Rc<Linked>>,
    ) -> Option<Linked> {
        let (erased, instantiated, target) = match self.host.bootstrap(from, index)? {
            Bootstrap::TypeSwitch(labels) => return Some(Linked::TypeSwitch(labels)),
            Bootstrap::Lambda { erased, instantiated, target } => (erased, instantiated, target),
        };
        let parse = |descriptor| MethodDescriptor::parse(descriptor).ok();
        let factory = parse(&site.descriptor)?;
        let body =
            Body::lambda(&factory.parameters, &parse(&erased)?, &parse(&instantiated)?, &target)?;
        let interface = self.find_class(from, factory.result.class_name()?)?;
        let captured: String = factory.parameters.iter().map(ToString::to_string).collect();
        let method = Rc::new(ResolvedMethod {
            id: self.methods.len() as u32,
            class: from,
            class_name: self.class(from)?.name.clone() + "$$Lambda",
            name: site.name.clone(),
            descriptor: erased.replacen('(', &format!("({captured}"), 1),
            info: Method { flags: access::STATIC, ..Method::default() },
            body: Ok(Rc::new(body)).into(),
        });
        self.methods.push(method.clone());
        self.lambdas.push(Lambda { interface, erased, captured: site.arity, method });
        Some(Linked::Lambda(self.lambdas.len() - 1))
    }
}
