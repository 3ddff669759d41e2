//! A real JVM as the specializer's host, with a copy of the objects that the current case reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use indyscope_class_file::{self as class_file, BootstrapMethod, Constant, ConstantPool};
use indyscope_integration_tests::{Jdk, Process, Program, workspace};
use indyscope_specializer::{
    Bootstrap, Class, ClassId, Field, FieldId, Handle, Host, MathRoutine, Method, ObjectId,
    Primitive, Value,
};

/// The id of the made-up object that holds the static fields.
pub const STATICS: i64 = -1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub class: Option<ClassId>,
    /// Fields by id, or elements by index.
    pub cells: BTreeMap<u32, Value>,
}

/// An object's id, and the key of one of its cells.
pub type Location = (i64, u32);
pub type Heap = BTreeMap<i64, Object>;

#[derive(Default)]
struct ClassFile {
    pool: (u16, Vec<u8>),
    methods: HashMap<(String, String), Method>,
    field_flags: HashMap<String, u16>,
    bootstraps: HashMap<u16, Bootstrap>,
}

pub struct Jvm {
    pub process: Process,
    pub heap: Heap,
    /// Stands in for the code of the method of this name.
    pub replaced: Option<(String, Method)>,
    files: HashMap<ClassId, Rc<ClassFile>>,
    answers: HashMap<String, String>,
}

pub fn parse_value(word: &str) -> Value {
    let bits: i64 = word[1..].parse().unwrap_or_else(|_| panic!("{word} is no value"));
    match &word[..1] {
        "I" => Value::Int(bits as i32),
        "J" => Value::Long(bits),
        "F" => Value::Float(bits as u32),
        "D" => Value::Double(bits as u64),
        "O" => Value::Object(ObjectId(bits as u32)),
        _ => Value::Null,
    }
}

pub fn bits(value: Value) -> i64 {
    match value {
        Value::Int(value) => value.into(),
        Value::Long(value) => value,
        Value::Float(bits) => (bits as i32).into(),
        Value::Double(bits) => bits as i64,
        Value::Object(object) => object.0.into(),
        Value::Null => 0,
    }
}

pub fn from_bits(kind: Primitive, bits: u64) -> Value {
    match kind {
        Primitive::Boolean | Primitive::Byte => Value::Int((bits as i8).into()),
        Primitive::Char => Value::Int((bits as u16).into()),
        Primitive::Short => Value::Int((bits as i16).into()),
        Primitive::Int => Value::Int(bits as i32),
        Primitive::Long => Value::Long(bits as i64),
        Primitive::Float => Value::Float(bits as u32),
        Primitive::Double => Value::Double(bits),
    }
}

impl Object {
    pub fn bytes(&self, element: Primitive) -> Vec<u8> {
        self.cells
            .values()
            .flat_map(|&value| bits(value).to_le_bytes().into_iter().take(element.size()))
            .collect()
    }
}

fn bootstrap(class: &class_file::Class, index: u16) -> Option<Bootstrap> {
    let pool = &class.pool;
    let entry = pool.dynamic(index).ok()?.bootstrap;
    let BootstrapMethod { handle, arguments } =
        &class.bootstrap_methods().unwrap()[usize::from(entry)];
    let descriptor = |index| match pool.get(index) {
        Constant::MethodType(text) => Some(pool.utf8(text).unwrap().into()),
        _ => None,
    };
    match (&*pool.method_handle(*handle).unwrap().1.name, &arguments[..]) {
        ("typeSwitch", labels) => labels
            .iter()
            .map(|&label| pool.class_name(label).ok().map(String::from))
            .collect::<Option<_>>()
            .map(Bootstrap::TypeSwitch),
        ("metafactory", &[erased, target, instantiated]) => {
            let (kind, member) = pool.method_handle(target).unwrap();
            let target = Handle {
                kind,
                owner: member.owner.into(),
                name: member.name.into(),
                descriptor: member.descriptor.into(),
            };
            Some(Bootstrap::Lambda {
                erased: descriptor(erased)?,
                instantiated: descriptor(instantiated)?,
                target,
            })
        }
        _ => None,
    }
}

fn class_id(word: &str) -> Option<ClassId> {
    word.parse().ok().map(ClassId)
}

impl Jvm {
    pub fn start(jdk: &'static Jdk) -> Self {
        let api = workspace().join("java-shim/api/indyscope");
        let program = ["Specializer.java", "Static.java"]
            .iter()
            .fold(Program::class("Oracle").source("java"), |program, file| {
                program.source(api.join(file))
            });
        let program =
            if jdk.version >= 21 { program.release(21).source("java21") } else { program };
        let opens = [
            "jdk.internal.misc",
            "java.lang",
            "java.util",
            "java.util.concurrent.atomic",
            "java.math",
            "java.text",
            "java.time",
            "java.time.chrono",
            "java.time.format",
            "java.time.temporal",
            "java.util.regex",
            "java.util.stream",
            "java.nio",
            "jdk.internal.util",
        ]
        .map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED"));
        let launch = program
            .on(jdk)
            .check_jni(false)
            .jvm_args(opens)
            // Lambda classes have a class file only if it is dumped, and archived ones are not.
            .jvm_args([
                "-Xshare:off",
                "-Djdk.invoke.LambdaMetafactory.dumpProxyClassFiles",
                "-Djdk.internal.lambda.dumpProxyClasses=.",
            ])
            .jvm_args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        Self {
            process: launch.spawn(),
            heap: Heap::new(),
            replaced: None,
            files: HashMap::new(),
            answers: HashMap::new(),
        }
    }

    /// Also brings the copy of the heap up to date.
    pub fn ask(&mut self, question: &str) -> String {
        let line = self.process.ask(question);
        let mut parts = line.split('|');
        let answer = parts.next().unwrap().to_owned();
        for part in parts {
            let mut words = part.split(' ');
            let (id, class) =
                (words.next().unwrap().parse().unwrap(), class_id(words.next().unwrap()));
            let cells = words
                .map(|word| word.split_once('=').unwrap())
                .map(|(key, value)| (key.parse().unwrap(), parse_value(value)));
            self.heap.insert(id, Object { class, cells: cells.collect() });
        }
        answer
    }

    fn ask_once(&mut self, question: String) -> String {
        self.answers.get(&question).cloned().unwrap_or_else(|| {
            let answer = self.ask(&question);
            self.answers.insert(question, answer.clone());
            answer
        })
    }

    /// The locations that the last call of a generated method stored to.
    pub fn recorded_stores(&mut self) -> BTreeSet<Location> {
        let parse = |(id, key): (&str, &str)| (id.parse().unwrap(), key.parse().unwrap());
        self.ask("stores")
            .split_whitespace()
            .filter_map(|word| word.split_once(':'))
            .map(parse)
            .collect()
    }

    pub fn object(&self, object: ObjectId) -> &Object {
        &self.heap[&object.0.into()]
    }

    fn file(&mut self, class: ClassId) -> Rc<ClassFile> {
        if let Some(known) = self.files.get(&class) {
            return known.clone();
        }
        let bytes: Vec<u8> = self
            .ask(&format!("file {}", class.0))
            .split_whitespace()
            .map(|byte| byte.parse::<i8>().unwrap() as u8)
            .collect();
        let mut file = ClassFile::default();
        if let Ok(parsed) = class_file::Class::parse(&bytes) {
            file.pool = (ConstantPool::of_class(&bytes).unwrap().count(), bytes[10..].to_vec());
            file.bootstraps = parsed
                .pool
                .iter()
                .filter_map(|(index, _)| Some((index, bootstrap(&parsed, index)?)))
                .collect();
            file.field_flags =
                parsed.fields.iter().map(|field| (field.name.to_string(), field.access)).collect();
            for method in &parsed.methods {
                let (max_locals, code) = method
                    .code(&parsed.pool)
                    .unwrap()
                    .map(|code| (code.max_locals, code.bytecode.to_vec()))
                    .unwrap_or_default();
                file.methods.insert(
                    (method.name.to_string(), method.descriptor.to_string()),
                    Method { flags: method.access, max_locals, code },
                );
            }
        }
        self.files.entry(class).or_insert(Rc::new(file)).clone()
    }
}

impl Host for Jvm {
    fn class(&mut self, class: ClassId) -> Option<Class> {
        let question = format!("class {}", class.0);
        let answer = self.ask_once(question.clone());
        let words: Vec<&str> = answer.split(' ').collect();
        let (flags, initialized): (u16, _) = (words[1].parse().unwrap(), words[2] == "true");
        if !initialized && flags & class_file::access::INTERFACE == 0 {
            self.answers.remove(&question);
        }
        let interfaces = words[5..].iter().filter_map(|word| class_id(word)).collect();
        Some(Class {
            name: words[0].into(),
            flags,
            initialized,
            superclass: class_id(words[3]),
            component: class_id(words[4]),
            interfaces,
        })
    }

    fn constant_pool(&mut self, class: ClassId) -> Option<(u16, Vec<u8>)> {
        Some(self.file(class).pool.clone())
    }

    fn find_class(&mut self, from: ClassId, name: &str) -> Option<ClassId> {
        class_id(&self.ask_once(format!("find {} {name}", from.0)))
    }

    fn declared_method(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Method> {
        // Only the JVM records stores, so that stubs are those of ordinary methods.
        if name == "recordStore" {
            let code = vec![class_file::opcode::RETURN];
            return Some(Method { flags: class_file::access::STATIC, max_locals: 3, code });
        }
        let replaced =
            self.replaced.clone().filter(|replaced| replaced.0 == name).map(|replaced| replaced.1);
        self.file(class)
            .methods
            .get(&(name.into(), descriptor.into()))
            .map(|method| replaced.unwrap_or_else(|| method.clone()))
    }

    fn declared_field(&mut self, class: ClassId, name: &str, descriptor: &str) -> Option<Field> {
        let flags = *self.file(class).field_flags.get(name)?;
        let answer = self.ask_once(format!("field {} {name}", class.0));
        let words: Vec<&str> = answer.split(' ').collect();
        (words.get(2) == Some(&descriptor)).then(|| Field {
            id: FieldId(words[0].parse().unwrap()),
            flags,
            marked_static: words[1] == "true",
        })
    }

    fn bootstrap(&mut self, class: ClassId, index: u16) -> Option<Bootstrap> {
        self.file(class).bootstraps.get(&index).cloned()
    }

    fn class_of(&mut self, object: ObjectId) -> Option<ClassId> {
        self.object(object).class
    }

    fn as_class(&mut self, object: ObjectId) -> Option<ClassId> {
        class_id(&self.ask(&format!("denoted {}", object.0)))
    }

    fn binary_name(&mut self, class: ClassId) -> Option<String> {
        Some(self.ask_once(format!("name {}", class.0)))
    }

    fn identity_hash(&mut self, object: ObjectId) -> Option<i32> {
        self.ask(&format!("hash {}", object.0)).parse().ok()
    }

    fn read_field(&mut self, object: Option<ObjectId>, field: FieldId) -> Option<Value> {
        if object.is_none() && !self.heap[&STATICS].cells.contains_key(&field.0) {
            self.ask(&format!("static {}", field.0));
        }
        self.heap[&object.map_or(STATICS, |object| object.0.into())].cells.get(&field.0).copied()
    }

    fn array_length(&mut self, array: ObjectId) -> Option<u32> {
        let class = self.class_of(array).and_then(|class| self.class(class))?;
        class.name.starts_with('[').then(|| self.object(array).cells.len() as u32)
    }

    fn array_bytes(&mut self, array: ObjectId) -> Option<Vec<u8>> {
        let class = self.class_of(array).and_then(|class| self.class(class))?;
        Some(
            self.object(array)
                .bytes(Primitive::from_letter(*class.name.strip_prefix('[')?.as_bytes().first()?)?),
        )
    }

    fn array_element(&mut self, array: ObjectId, index: u32) -> Option<Value> {
        self.object(array).cells.get(&index).copied()
    }

    /// They are in another process.
    fn math_routine(&mut self, _: &str) -> Option<MathRoutine> {
        None
    }

    fn intern_string(&mut self, text: &[u16]) -> Option<ObjectId> {
        let units: String = text.iter().map(|unit| format!(" {unit}")).collect();
        Some(ObjectId(bits(parse_value(&self.ask(&format!("intern{units}")))) as u32))
    }
}
