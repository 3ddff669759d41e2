//! The abstract machine: frames, and the objects that exist only during evaluation.

use std::rc::Rc;

use crate::bytecode::Body;
use crate::ir::{BlockId, MemoryId, ValueId};
use crate::{ClassId, Primitive};

/// An instruction of a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ProgramPoint {
    pub method: u32,
    pub at: usize,
}

/// Which object a reference means is always known; only numbers exist at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AbstractValue {
    /// A dead local.
    Unset,
    Number(ValueId),
    Null,
    /// A reference that was there before the call, by its index in the registry.
    HeapObject(usize),
    /// An object made during the call, by its index in [`State::heap`].
    Virtual(usize),
    /// A primitive array made during the call, which needs real memory.
    Buffer(MemoryId),
    Class(ClassId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Its cells are the writes to heap paths that are deferred until the method returns.
    StoreBuffer,
    Instance(ClassId),
    /// The result of `valueOf`, whose identity is unknown. Cell 0 is the value.
    Boxed(ClassId, Primitive),
    /// This one of the linked lambdas. Its cells are the captured values.
    Lambda(usize),
    Numbers {
        element: Primitive,
        length: u32,
    },
    References {
        component: ClassId,
        length: u32,
    },
    /// One of the rows of this constant matrix. Cell 0 says which.
    Row(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub shape: Shape,
    pub origin: ProgramPoint,
    /// Fields or elements, sorted. An absent one still has its first value.
    pub cells: Vec<(u32, AbstractValue)>,
}

impl Object {
    pub fn get(&self, key: u32) -> Option<AbstractValue> {
        self.cells.binary_search_by_key(&key, |cell| cell.0).ok().map(|index| self.cells[index].1)
    }
}

#[derive(Clone)]
pub(super) struct Frame {
    pub body: Rc<Body>,
    /// In a caller, the call.
    pub point: ProgramPoint,
    /// Where its locals start in [`State::slots`]. Its stack follows them, one slot per value.
    pub base: usize,
    /// A digest of the constants that it was called with.
    pub constants: u64,
    /// Whether other paths may return from this call too.
    pub forked: bool,
}

/// A loop that control is inside, and the version of its header that this iteration began at.
#[derive(Clone, Copy)]
pub(super) struct Iteration {
    pub depth: usize,
    pub header: usize,
    pub version: BlockId,
}

/// The index of the [`Shape::StoreBuffer`] object.
pub(super) const STORE_BUFFER: usize = 0;

#[derive(Clone, Default)]
pub(super) struct State {
    pub frames: Vec<Frame>,
    pub slots: Vec<AbstractValue>,
    pub heap: Vec<Rc<Object>>,
    pub iterations: Vec<Iteration>,
    /// One bit per caller-allocated array that may be in use already.
    pub new_arrays_used: u64,
    pub new_arrays_written: bool,
    /// How many more dynamic branches lazy evaluation follows.
    pub lookahead: u32,
    /// The index, among the volatile guards, of the last one that any path to here has read.
    pub last_volatile_rank: usize,
}

impl State {
    pub fn new() -> Self {
        let deferred = Object {
            shape: Shape::StoreBuffer,
            origin: ProgramPoint { method: u32::MAX, at: 0 },
            cells: Vec::new(),
        };
        Self { heap: vec![Rc::new(deferred)], ..Self::default() }
    }

    pub fn top(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        let top = self.frames.len() - 1;
        &mut self.frames[top]
    }

    pub fn set_cell(&mut self, object: usize, key: u32, value: AbstractValue) {
        let cells = &mut Rc::make_mut(&mut self.heap[object]).cells;
        match (cells.binary_search_by_key(&key, |cell| cell.0), value) {
            (Ok(index), AbstractValue::Null) => drop(cells.remove(index)),
            (Err(_), AbstractValue::Null) => {}
            (Ok(index), _) => cells[index].1 = value,
            (Err(index), _) => cells.insert(index, (key, value)),
        }
    }

    pub fn substitute(&mut self, old: AbstractValue, new: AbstractValue) {
        let holders =
            self.heap.iter_mut().filter(|object| object.cells.iter().any(|cell| cell.1 == old));
        let cells =
            holders.flat_map(|object| &mut Rc::make_mut(object).cells).map(|cell| &mut cell.1);
        self.slots
            .iter_mut()
            .chain(cells)
            .filter(|value| **value == old)
            .for_each(|value| *value = new);
    }

    /// The headers of the loops that control is inside, from the outermost on.
    pub fn loop_headers(&self) -> impl Iterator<Item = ProgramPoint> {
        self.iterations.iter().filter_map(|iteration| {
            Some(ProgramPoint { at: iteration.header, ..self.frames.get(iteration.depth)?.point })
        })
    }

    pub fn size(&self) -> usize {
        self.slots.len() + self.heap.iter().map(|object| 1 + object.cells.len()).sum::<usize>()
    }

    pub fn refers_to(&self, value: AbstractValue) -> bool {
        self.slots.contains(&value)
            || self.heap.iter().any(|object| object.cells.iter().any(|cell| cell.1 == value))
    }

    pub fn clear_dead_locals(&mut self) {
        let Some(frame) = self.frames.last() else { return };
        for local in
            (0..frame.body.locals).filter(|&local| !frame.body.is_live(frame.point.at, local))
        {
            self.slots[frame.base + local] = AbstractValue::Unset;
        }
    }

    /// Drops all that is dead and numbers the objects by reachability, so that like states line up.
    pub fn canonicalize(&mut self) {
        self.clear_dead_locals();
        let frames = &self.frames;
        self.iterations.retain(|iteration| {
            let frame = &frames[iteration.depth];
            let first = iteration.header + usize::from(iteration.depth + 1 == frames.len());
            frame.body.loop_ends[iteration.header]
                .is_some_and(|end| (first..=end).contains(&frame.point.at))
        });

        let old = std::mem::take(&mut self.heap);
        let mut moved = vec![None; old.len()];
        let mut forward = |value: AbstractValue, heap: &mut Vec<Rc<Object>>| match value {
            AbstractValue::Virtual(index) => {
                AbstractValue::Virtual(*moved[index].get_or_insert_with(|| {
                    heap.push(old[index].clone());
                    heap.len() - 1
                }))
            }
            other => other,
        };
        forward(AbstractValue::Virtual(STORE_BUFFER), &mut self.heap);
        for slot in &mut self.slots {
            *slot = forward(*slot, &mut self.heap);
        }
        let mut next = 0;
        while let Some(object) = self.heap.get(next).cloned() {
            for &(key, value) in &object.cells {
                let forwarded = forward(value, &mut self.heap);
                if forwarded != value {
                    self.set_cell(next, key, forwarded);
                }
            }
            next += 1;
        }
    }
}
