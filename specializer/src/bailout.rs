//! Why a method has no stub, and why a call takes a side exit. All the wording is here. It names
//! code, never the program's values.

use crate::SideExit;

/// Why [`specialize`](crate::specialize) made no stub.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Bailout {
    #[error("malformed bytecode: {0}")]
    Malformed(String),
    #[error("the request does not fit the method: {0}")]
    BadRequest(&'static str),
    /// No path reaches a return. This is the side exit that best explains it.
    #[error("{}", .0.reason)]
    Unsupported(SideExit),
    #[error("over the budget for {0}")]
    OverBudget(Budget),
    #[error("code generation failed: {0}")]
    Backend(String),
}

impl Bailout {
    /// A stable kebab-case identifier, such as `volatile-field` or `time-budget`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Malformed(_) => "malformed-bytecode",
            Self::BadRequest(_) => "bad-request",
            Self::Unsupported(exit) => exit.code,
            Self::OverBudget(budget) => budget.code(),
            Self::Backend(_) => "code-generation-failed",
        }
    }
}

impl From<indyscope_class_file::Error> for Bailout {
    fn from(error: indyscope_class_file::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<ExitReason> for Bailout {
    fn from(reason: ExitReason) -> Self {
        Self::Unsupported(SideExit {
            reason: reason.to_string(),
            code: reason.code(),
            exit_key: None,
        })
    }
}

/// Defines an enum from rows of a variant, its code and its text.
macro_rules! reasons {
    ($(#[$doc:meta])* $visibility:vis $name:ident { $($variant:ident $(($detail:ty))? $code:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
        $visibility enum $name {
            $(#[error($text)] $variant $(($detail))?,)*
        }

        impl $name {
            /// A stable kebab-case identifier.
            pub fn code(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $code,)*
                }
            }
        }
    };
}

reasons! {
    /// A limit on the size of a stub, or on the work of making it.
    pub Budget {
        MethodSize "method-size-budget" "the size of a method",
        Time "time-budget" "time",
        Passes "passes-budget" "the number of passes",
        CodeSize "code-size-budget" "code size",
        Exits "exits-budget" "the number of exits",
        Inputs "inputs-budget" "the number of values that change between calls",
        SafepointInterval "safepoint-interval-budget" "the time between safepoints",
        NativeStack "native-stack-budget" "the native stack",
    }
}

reasons! {
    /// Each text is followed by the method and the bytecode index.
    pub(crate) ExitReason {
        Throws "throws" "throws an exception",
        Subroutine "subroutine" "uses a subroutine",
        ComputedConstant "computed-constant" "loads a computed constant",
        InvokeDynamic "invoke-dynamic" "uses invokedynamic",
        PrimitivePattern "primitive-pattern" "matches a primitive against patterns",
        NullSample "null-sample" "uses an object that was null in the sampled call",
        CallDepth "call-depth" "nests calls too deeply",
        DynamicRecursion "dynamic-recursion" "recurses to a depth that no constant decides",
        MixedResult "mixed-result" "returns a boxed number on some paths and another object on others",
        NewObjectResult "new-object-result" "returns a new object",
        ClassResult "class-result" "returns a class object",
        NeverReturns "never-returns" "never returns",
        UnknownIdentity "unknown-identity" "compares objects whose identity is unknown",
        UnavailableMetadata "unavailable-metadata" "needs a class or an object that is not available",
        ReferenceElementStore "reference-element-store" "stores a reference in an existing array",
        ReferenceFieldStore "reference-field-store" "stores a reference in an existing object",
        NotAnArray "not-an-array" "uses an object that is not an array as one",
        ClassField "class-field" "reads a field of a class object",
        VolatileField "volatile-field" "uses a volatile field that changes",
        VolatileOrder "volatile-order" "reads volatile fields in more than one order",
        SpinWait "spin-wait" "waits for another thread",
        Lock "lock" "takes a lock",
        DynamicReferenceIndex "dynamic-reference-index" "indexes a changing array of objects by a changing value",
        LargeClone "large-clone" "clones a large array",
        UnknownCopyLength "unknown-copy-length" "copies an array of unknown length",
        RawMemory "raw-memory" "reads raw memory that is not a byte array",
        TooManyObjects "too-many-objects" "keeps too many new objects",
        TrackedObject "tracked-object" "makes an object that the collector tracks",
        ReferenceArrayLength "reference-array-length" "makes an array of objects whose length is large or changes",
        LateAllocation "late-allocation" "allocates an array after filling another",
        TooManyArrays "too-many-arrays" "allocates arrays in a loop, or too many",
        MergedBoundsCheck "merged-bounds-check" "fails a merged bounds check",
        LoopPredicate "loop-predicate" "has a loop whose limit is beyond an array's end",
        ArrayLength "array-length" "has an array of another length",
        Utf16String "utf16-string" "has a string that is not Latin-1",
        LazyBranch "lazy-branch" "takes a path that is not specialized yet",
        UnspecializedValue "unspecialized-value" "has a value that it has no version for",
        UnspecializedJump "unspecialized-jump" "jumps to a target that it has no version for",
        WideValue "wide-value" "has a value that is too large for a version",
        CopyLimit "copy-limit" "has arrays that are too large to copy",
        Timeout "timeout" "runs so long that it may be waiting for another thread",
        InternalError "internal-error" "fails with an internal error",
        UnresolvedMethod(String) "unresolved-method" "cannot resolve {0}",
        AmbiguousCall(String) "ambiguous-call" "cannot tell which {0} it calls",
        ColdCall(String) "cold-call" "calls {0}, which is not specialized yet,",
        NativeCall(String) "native-call" "calls the native method {0}",
        AbstractCall(String) "abstract-call" "calls the abstract method {0}",
        SynchronizedCall(String) "synchronized-call" "calls the synchronized method {0}",
        InexactMath(String) "inexact-math" "calls {0}, whose result depends on the JVM,",
        UninitializedClass(String) "uninitialized-class" "needs {0}, which is not initialized yet,",
        UnreadableMethod(String) "unreadable-method" "cannot read the bytecode of {0}",
    }
}
