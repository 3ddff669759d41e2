//! `@Specialize` and `@Static`, read from their bytes: reflection would load and initialize classes.

use indyscope_class_file::{
    Annotation, AnnotationValue, Attribute, Constant, ConstantPool, Member,
};
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::jni::strings::JNIString;
use indyscope_jvm_glue::jni::{Env, jni_sig};
use indyscope_jvm_glue::{Error, FromJava, Result};

const SPECIALIZE: &str = "Lindyscope/Specialize;";
const STATIC: &str = "Lindyscope/Static;";
const DEFAULT_VERSIONS: usize = 8;
const MAX_VERSIONS: i32 = 64;

/// What a method's or a field's annotations ask for.
#[derive(Clone, Debug)]
pub struct SpecializeAnnotations {
    pub max_specializations: usize,
    pub is_unchecked: bool,
    pub is_lazy: bool,
    pub is_static: bool,
    /// Empty if no parameter has an annotation.
    pub static_parameters: Vec<bool>,
}

impl Default for SpecializeAnnotations {
    fn default() -> SpecializeAnnotations {
        SpecializeAnnotations {
            max_specializations: DEFAULT_VERSIONS,
            is_unchecked: false,
            is_lazy: false,
            is_static: false,
            static_parameters: Vec::new(),
        }
    }
}

/// Whether a class with this constant pool can have any of the annotations.
pub fn are_mentioned(pool: &ConstantPool) -> bool {
    let is_ours = |index| pool.utf8(index).is_ok_and(|text| text == SPECIALIZE || text == STATIC);
    pool.iter().any(|(index, constant)| matches!(constant, Constant::Utf8(_)) && is_ours(index))
}

impl SpecializeAnnotations {
    /// Of a `java.lang.reflect.Method`.
    pub fn of_method(
        env: &mut Env,
        method: &JObject,
        pool: &ConstantPool,
    ) -> Result<SpecializeAnnotations> {
        let parameters = read_bytes(env, method, "parameterAnnotations")?;
        SpecializeAnnotations::parse(&read_bytes(env, method, "annotations")?, &parameters, pool)
            .map_err(Error::other)
    }

    /// Of a `java.lang.reflect.Field`.
    pub fn of_field(
        env: &mut Env,
        field: &JObject,
        pool: &ConstantPool,
    ) -> Result<SpecializeAnnotations> {
        SpecializeAnnotations::parse(&read_bytes(env, field, "annotations")?, &[], pool)
            .map_err(Error::other)
    }

    fn parse(
        own: &[u8],
        parameters: &[u8],
        pool: &ConstantPool,
    ) -> indyscope_class_file::Result<SpecializeAnnotations> {
        let tables: [(&[u8], &[u8]); 2] = [
            (b"RuntimeVisibleAnnotations", own),
            (b"RuntimeVisibleParameterAnnotations", parameters),
        ];
        let present = tables.into_iter().filter(|(_, body)| !body.is_empty());
        let attributes =
            present.map(|(name, body)| Attribute { name, name_index: 0, body }).collect();
        let member = Member { access: 0, name: "".into(), descriptor: "".into(), attributes };

        let has_static = |all: &Vec<Annotation>| all.iter().any(|one| one.descriptor == STATIC);
        let own = member.annotations(pool)?;
        let specialize = own.iter().find(|one| one.descriptor == SPECIALIZE);
        let element = |name| specialize.and_then(|annotation| annotation.element(name));
        let number = |name| match element(name) {
            Some(&AnnotationValue::Number(Constant::Integer(number))) => Some(number),
            _ => None,
        };
        let policy_has = |word| matches!(element("policy"), Some(AnnotationValue::Enum { name, .. }) if name.contains(word));
        let limit = number("versions").map(|limit| limit.clamp(1, MAX_VERSIONS) as usize);
        Ok(SpecializeAnnotations {
            max_specializations: if policy_has("_ONE") {
                1
            } else {
                limit.unwrap_or(DEFAULT_VERSIONS)
            },
            is_unchecked: policy_has("_UNCHECKED"),
            is_lazy: number("lazy") == Some(1),
            is_static: has_static(&own),
            static_parameters: member.parameter_annotations(pool)?.iter().map(has_static).collect(),
        })
    }
}

fn read_bytes(env: &mut Env, member: &JObject, field: &str) -> Result<Vec<u8>> {
    let bytes = env.get_field(member, JNIString::new(field), jni_sig!("[B"))?;
    FromJava::from_java(env, bytes)
}
