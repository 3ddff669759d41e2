//! Compiles with Cranelift, and owns the memory. Pages turn executable once they are read-only.

use std::sync::{LazyLock, Mutex};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::memory::Tables;
use super::runtime::Layout;
use super::safepoints::SafepointPolls;
use super::signature::Signature;
use super::stores::StorePolicy;
use super::translate;
use crate::ir::Function;
use crate::{Bailout, Budget, MAX_STACK_BYTES, Options};

const PAGE_BYTES: usize = 4096;
/// For the helpers that a stub calls, and the allocator under them.
const HELPER_STACK_BYTES: usize = 8 * 1024;

pub(crate) struct Code {
    pub entry: usize,
    pub code_bytes: usize,
    pub memory_bytes: usize,
    _pages: Pages,
    /// The code holds the addresses of these two.
    _tables: Tables,
    _layout: Box<Layout>,
}

/// Dropping a module would leak its memory. The lock only makes it `Sync`.
struct Pages(Mutex<Option<JITModule>>);

impl Drop for Pages {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: whoever drops a stub vouches that no thread is in it.
            unsafe { module.free_memory() };
        }
    }
}

fn failed(error: impl ToString) -> Bailout {
    Bailout::Backend(error.to_string())
}

fn host_isa() -> Result<OwnedTargetIsa, Bailout> {
    static ISA: LazyLock<Result<OwnedTargetIsa, Bailout>> = LazyLock::new(|| {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", "false"),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
        ] {
            flags.set(name, value).map_err(failed)?;
        }
        cranelift_native::builder()
            .map_err(failed)?
            .finish(settings::Flags::new(flags))
            .map_err(failed)
    });
    ISA.clone()
}

/// Also gives Cranelift's IR as text, if the options ask for it.
pub(super) fn build(
    function: &Function,
    signature: &Signature,
    safepoints: &SafepointPolls,
    stores: &StorePolicy,
    layout: Box<Layout>,
    scratch_bytes: usize,
    options: &Options,
) -> Result<(Code, Option<String>), Bailout> {
    let isa = host_isa()?;
    let tables = Tables::new(function);

    let lowering = translate::LoweringInput {
        graph: &function.graph,
        blocks: &function.blocks,
        signature,
        safepoints,
        stores,
        tables: &tables,
        layout: &layout,
        scratch_bytes,
    };
    let mut context = cranelift_codegen::Context::for_function(translate::run(
        lowering,
        options.convention,
        &*isa,
    ));
    let ir = options.keep_ir.then(|| {
        let comment: String =
            function.to_string().lines().map(|line| format!("; {line}\n")).collect();
        format!("{}{comment}", context.func.display())
    });
    if options.keep_ir {
        cranelift_codegen::verify_function(&context.func, &*isa)
            .map_err(|_| failed("the IR does not verify"))?;
    }

    let mut pages = Pages(Mutex::new(None));
    let module = pages
        .0
        .get_mut()
        .map_err(failed)?
        .insert(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));
    let id = module.declare_anonymous_function(&context.func.signature).map_err(failed)?;
    module.define_function(id, &mut context).map_err(failed)?;
    let compiled = context.compiled_code().ok_or_else(|| failed("there is no code"))?;
    let frame_bytes =
        compiled.buffer.frame_layout().map_or(0, |frame| frame.frame_to_fp_offset as usize);
    if frame_bytes + HELPER_STACK_BYTES > MAX_STACK_BYTES {
        return Err(Bailout::OverBudget(Budget::NativeStack));
    }
    module.finalize_definitions().map_err(failed)?;
    let (entry, code_bytes) =
        (module.get_finalized_function(id) as usize, compiled.code_buffer().len());
    let memory_bytes = code_bytes.next_multiple_of(PAGE_BYTES) + tables.bytes();
    Ok((
        Code { entry, code_bytes, memory_bytes, _pages: pages, _tables: tables, _layout: layout },
        ir,
    ))
}
