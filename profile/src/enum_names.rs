//! The model's enums as users spell them.

use crate::{Kind, Mode, OptimizationKind, State};

impl Kind {
    pub const ALL: [Kind; 12] = [
        Kind::Lambda,
        Kind::LambdaBody,
        Kind::Concat,
        Kind::Switch,
        Kind::Record,
        Kind::Groovy,
        Kind::Jruby,
        Kind::Nashorn,
        Kind::Rhino,
        Kind::Painless,
        Kind::Promoted,
        Kind::Other,
    ];

    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Lambda => "lambda",
            Kind::LambdaBody => "lambda-body",
            Kind::Concat => "concat",
            Kind::Switch => "switch",
            Kind::Record => "record",
            Kind::Groovy => "groovy",
            Kind::Jruby => "jruby",
            Kind::Nashorn => "nashorn",
            Kind::Rhino => "rhino",
            Kind::Painless => "painless",
            Kind::Promoted => "promoted",
            Kind::Other => "other",
        }
    }

    /// Whether the classes that hold such sites have names which mean nothing to the language's user.
    pub fn has_generated_classes(self) -> bool {
        matches!(self, Kind::Jruby | Kind::Nashorn | Kind::Rhino | Kind::Painless)
    }

    /// Who links such a site, in a sentence.
    pub(crate) fn runtime(self) -> &'static str {
        match self {
            Kind::Groovy => "Groovy",
            Kind::Jruby => "JRuby",
            Kind::Nashorn => "Nashorn",
            Kind::Rhino => "Rhino",
            Kind::Painless => "Painless",
            _ => "the runtime",
        }
    }
}

impl State {
    pub const ALL: [State; 5] = [
        State::Uncalled,
        State::NoReceiver,
        State::Monomorphic,
        State::Polymorphic,
        State::Megamorphic,
    ];

    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            State::Uncalled => "uncalled",
            State::NoReceiver => "no-receiver",
            State::Monomorphic => "monomorphic",
            State::Polymorphic => "polymorphic",
            State::Megamorphic => "megamorphic",
        }
    }

    /// The state of a called site with that many receiver types.
    pub fn of_receivers(count: u64) -> State {
        match count {
            0 => State::NoReceiver,
            1 => State::Monomorphic,
            count if count <= crate::TYPE_SET_LIMIT as u64 => State::Polymorphic,
            _ => State::Megamorphic,
        }
    }
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Off => "off",
            Mode::Adaptive => "adaptive",
            Mode::Sample => "sample",
            Mode::Exact => "exact",
        }
    }
}

impl OptimizationKind {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            OptimizationKind::None => "none",
            OptimizationKind::Pic => "pic",
            OptimizationKind::Native => "native",
        }
    }
}
