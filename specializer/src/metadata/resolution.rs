//! The JVM's rules for subtypes, and for resolving and selecting members (JVMS 5.4).

use std::cell::OnceCell;
use std::rc::Rc;

use indyscope_class_file::access;

use super::{MetadataCache, OBJECT, ResolvedField, ResolvedMethod};
use crate::ClassId;
use crate::bytecode::Member;

impl MetadataCache<'_> {
    /// The class itself, its superclasses from the nearest on, and then all its interfaces.
    fn supertypes(&mut self, class: ClassId) -> Rc<[ClassId]> {
        if let Some(known) = self.supertypes.get(&class) {
            return known.clone();
        }
        let mut all = vec![class];
        while let Some(parent) = self
            .class(all[all.len() - 1])
            .and_then(|last| last.superclass)
            .filter(|parent| !all.contains(parent))
        {
            all.push(parent);
        }
        let mut next = 0;
        while let Some(&current) = all.get(next) {
            for interface in self.class(current).iter().flat_map(|class| &class.interfaces) {
                if !all.contains(interface) {
                    all.push(*interface);
                }
            }
            next += 1;
        }
        self.supertypes.entry(class).or_insert(all.into()).clone()
    }

    pub fn is_subtype(&mut self, class: ClassId, of: ClassId) -> Option<bool> {
        let (sub, target) = (self.class(class)?, self.class(of)?);
        if class == of || target.name == OBJECT {
            return Some(true);
        }
        if !sub.name.starts_with('[') {
            return Some(self.supertypes(class).contains(&of));
        }
        match (sub.component, target.component) {
            (Some(element), Some(target)) => self.is_subtype(element, target),
            _ => Some(matches!(&*target.name, "java/lang/Cloneable" | "java/io/Serializable")),
        }
    }

    /// Whether making an instance has a meaning beyond its fields.
    pub fn is_special(&mut self, class: ClassId) -> bool {
        self.supertypes(class).iter().any(|&ancestor| {
            match self.class(ancestor).as_ref().map(|class| &*class.name) {
                Some(OBJECT) => false,
                Some("java/lang/ref/Reference") | None => true,
                _ => self.declared_method(ancestor, "finalize", "()V").is_some(),
            }
        })
    }

    pub fn is_throwable(&mut self, class: ClassId) -> bool {
        self.supertypes(class).iter().any(|&ancestor| {
            self.class(ancestor).is_some_and(|class| class.name == "java/lang/Throwable")
        })
    }

    pub fn declared_method(
        &mut self,
        class: ClassId,
        name: &str,
        descriptor: &str,
    ) -> Option<Rc<ResolvedMethod>> {
        let class_name = self.class(class)?.name.clone();
        let load = || {
            let info = self.host.declared_method(class, name, descriptor)?;
            let id = self.methods.len() as u32;
            let method = Rc::new(ResolvedMethod {
                id,
                class,
                class_name,
                name: name.into(),
                descriptor: descriptor.into(),
                info,
                body: OnceCell::new(),
            });
            self.methods.push(method.clone());
            Some(method)
        };
        self.declared.entry((class, name.into(), descriptor.into())).or_insert_with(load).clone()
    }

    fn is_interface(&mut self, class: ClassId) -> bool {
        self.class(class).is_some_and(|class| class.flags & access::INTERFACE != 0)
    }

    pub fn resolve_method(
        &mut self,
        from: ClassId,
        member: &Member<Rc<ResolvedMethod>>,
    ) -> Option<Rc<ResolvedMethod>> {
        let resolve = || {
            let owner = self.find_class(from, &member.owner)?;
            for &class in self.supertypes(owner).iter() {
                if class != owner && self.is_interface(class) {
                    break;
                }
                if let Some(method) = self.declared_method(class, &member.name, &member.descriptor)
                {
                    return Some(method);
                }
            }
            let mut inherited = self.interface_methods(owner, &member.name, &member.descriptor);
            inherited.sort_by_key(|method| method.is(access::ABSTRACT));
            // Of two conflicting defaults, neither may be called directly.
            inherited
                .get(1)
                .is_none_or(|second| second.is(access::ABSTRACT))
                .then(|| inherited.first().cloned())?
        };
        member.resolved.get_or_init(resolve).clone()
    }

    /// The maximally specific superinterface methods.
    fn interface_methods(
        &mut self,
        class: ClassId,
        name: &str,
        descriptor: &str,
    ) -> Vec<Rc<ResolvedMethod>> {
        let mut all = Vec::new();
        for &ancestor in self.supertypes(class).iter() {
            if self.is_interface(ancestor) {
                all.extend(
                    self.declared_method(ancestor, name, descriptor)
                        .filter(|method| !method.is(access::STATIC | access::PRIVATE)),
                );
            }
        }
        let owners: Vec<ClassId> = all.iter().map(|method| method.class).collect();
        all.retain(|method| {
            !owners.iter().any(|&other| {
                other != method.class && self.supertypes(other).contains(&method.class)
            })
        });
        all
    }

    /// The method that a virtual call of `resolved` reaches on an instance of `receiver`.
    pub fn select(
        &mut self,
        receiver: ClassId,
        resolved: &Rc<ResolvedMethod>,
    ) -> Option<Rc<ResolvedMethod>> {
        if let Some(known) = self.selected.get(&(receiver, resolved.id)) {
            return known.clone();
        }
        let found = self.find_override(receiver, resolved);
        self.selected.insert((receiver, resolved.id), found.clone());
        found
    }

    fn find_override(
        &mut self,
        receiver: ClassId,
        resolved: &Rc<ResolvedMethod>,
    ) -> Option<Rc<ResolvedMethod>> {
        self.is_subtype(receiver, resolved.class)?.then_some(())?;
        for &class in self.supertypes(receiver).iter() {
            if self.is_interface(class) {
                break;
            }
            let declared = self.declared_method(class, &resolved.name, &resolved.descriptor);
            let Some(method) =
                declared.filter(|method| !method.is(access::STATIC | access::PRIVATE))
            else {
                continue;
            };
            let package = |method: &'_ ResolvedMethod| {
                method.class_name.rsplit_once('/').map(|(package, _)| package.to_owned())
            };
            // Whether a package-private method is overridden from afar depends on class loaders.
            let overrides = resolved.is(access::PUBLIC | access::PROTECTED)
                || package(&method) == package(resolved);
            return overrides.then_some(method);
        }
        let mut defaults = self.interface_methods(receiver, &resolved.name, &resolved.descriptor);
        defaults.retain(|method| !method.is(access::ABSTRACT));
        defaults.pop().filter(|_| defaults.is_empty())
    }

    pub fn resolve_field(
        &mut self,
        from: ClassId,
        member: &Member<Rc<ResolvedField>>,
    ) -> Option<Rc<ResolvedField>> {
        let resolve = || {
            let owner = self.find_class(from, &member.owner)?;
            self.find_field(owner, &member.name, &member.descriptor, 64)
        };
        member.resolved.get_or_init(resolve).clone()
    }

    /// A field of a JDK class that the specializer knows.
    pub fn known_field(
        &mut self,
        class: ClassId,
        name: &'static str,
        descriptor: &'static str,
    ) -> Option<Rc<ResolvedField>> {
        let key = (class, name, descriptor);
        if !self.named_fields.contains_key(&key) {
            let found = self.find_field(class, name, descriptor, 1);
            self.named_fields.insert(key, found);
        }
        self.named_fields[&key].clone()
    }

    fn find_field(
        &mut self,
        class: ClassId,
        name: &str,
        descriptor: &str,
        depth: u32,
    ) -> Option<Rc<ResolvedField>> {
        if let Some(info) = self.host.declared_field(class, name, descriptor) {
            let is_enum_table = ["$VALUES", "$SwitchMap$", "$EnumSwitchMapping$"]
                .iter()
                .any(|prefix| name.starts_with(prefix));
            return Some(Rc::new(ResolvedField {
                class,
                descriptor: descriptor.into(),
                info,
                is_enum_table,
            }));
        }
        let (info, depth) = (self.class(class)?, depth.checked_sub(1)?);
        info.interfaces
            .iter()
            .chain(&info.superclass)
            .find_map(|&parent| self.find_field(parent, name, descriptor, depth))
    }
}
