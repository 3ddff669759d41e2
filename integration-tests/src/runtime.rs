//! The language runtimes under test, at pinned versions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Groovy {
    /// The `indy` jar, with `--indy`.
    V3,
    V4,
    V5,
    V5_1,
    V6,
}

impl Groovy {
    /// The versions that run on every supported JDK and get caches.
    pub const ALL: [Self; 2] = [Self::V4, Self::V5];

    pub fn version(self) -> &'static str {
        match self {
            Self::V3 => "3.0.25",
            Self::V4 => "4.0.28",
            Self::V5 => "5.0.4",
            Self::V5_1 => "5.1.3",
            Self::V6 => "6.0.0",
        }
    }

    /// The Maven coordinates of `groovy`, `groovy-json`, `groovy-templates` and so on.
    pub fn artifact(self, name: &str) -> String {
        match self {
            Self::V3 => format!("org.codehaus.groovy:{name}:{}:indy", self.version()),
            _ => format!("org.apache.groovy:{name}:{}", self.version()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JRuby {
    V9_3,
    V9_4,
    V10,
    V10_1,
}

impl JRuby {
    pub const ALL: [Self; 4] = [Self::V9_3, Self::V9_4, Self::V10, Self::V10_1];

    pub fn version(self) -> &'static str {
        match self {
            Self::V9_3 => "9.3.15.0",
            Self::V9_4 => "9.4.14.0",
            Self::V10 => "10.0.2.0",
            Self::V10_1 => "10.1.0.0",
        }
    }

    pub fn artifact(self) -> String {
        format!("org.jruby:jruby-complete:{}", self.version())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nashorn {
    /// The library `nashorn-core`.
    Standalone,
    /// The one inside JDK 11.
    Jdk11,
}

impl Nashorn {
    pub const ALL: [Self; 2] = [Self::Standalone, Self::Jdk11];
    pub const ARTIFACT: &str = "org.openjdk.nashorn:nashorn-core:15.7";
}
