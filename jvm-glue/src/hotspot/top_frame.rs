//! Steps out of a compiled method's prologue or epilogue, where `AsyncGetCallTrace` cannot walk.
//!
//! A tiny method spends much of its time there, so giving up would leave out just the calls that
//! matter. Only exact instruction sequences are recognised; nothing is guessed.

/// The interrupted context, or its caller's if its own frame is not whole.
///
/// # Safety
/// `context` is the one that the kernel passed to the running signal handler.
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn walkable_context(context: &libc::ucontext_t) -> libc::ucontext_t {
    use libc::{REG_RBP, REG_RIP, REG_RSP};
    const PAGE: i64 = 4096;

    let mut copy = *context;
    let registers = &mut copy.uc_mcontext.gregs;
    let (pc, sp) = (registers[REG_RIP as usize], registers[REG_RSP as usize]);
    // Only the page of the instruction itself is sure to be mapped.
    if !(BEFORE as i64..PAGE - AFTER as i64).contains(&(pc % PAGE))
        || !super::compilers::holds_compiled_code(pc as usize)
    {
        return copy;
    }
    // SAFETY: both ranges lie in the page that is being executed.
    let (before, after) = unsafe { (&*((pc - BEFORE as i64) as *const _), &*(pc as *const _)) };
    if let Some(frame) = partial_frame(before, after) {
        let return_slot = sp + i64::from(frame.bytes);
        // SAFETY: the instructions show that these slots of the thread's own stack are in use.
        unsafe {
            if frame.holds_rbp {
                registers[REG_RBP as usize] = *((return_slot - 8) as *const i64);
            }
            // HotSpot takes the first record after the address, so point into the call and not behind it.
            registers[REG_RIP as usize] = *(return_slot as *const i64) - 1;
        }
        registers[REG_RSP as usize] = return_slot + 8;
    }
    copy
}

/// # Safety
/// None is needed on this architecture, where samples in a partial frame are left out.
#[cfg(not(target_arch = "x86_64"))]
pub(super) unsafe fn walkable_context(context: &libc::ucontext_t) -> libc::ucontext_t {
    *context
}

#[cfg(target_arch = "x86_64")]
use x86_64::*;

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    pub const BEFORE: usize = 16;
    pub const AFTER: usize = 16;

    /// What lies between the stack pointer and the return address.
    #[derive(Debug, PartialEq)]
    pub struct PartialFrame {
        pub bytes: u32,
        /// Whether the caller's `rbp` is in the frame's last slot and no longer in the register.
        pub holds_rbp: bool,
    }

    pub fn partial_frame(before: &[u8; BEFORE], after: &[u8; AFTER]) -> Option<PartialFrame> {
        let frame = |bytes, holds_rbp| Some(PartialFrame { bytes, holds_rbp });
        match (before, after) {
            // Prologue: the stack bang, `push rbp`, `sub rsp`.
            (_, [0x89, 0x84, 0x24, _, _, 0xf0..=0xff, 0xff, 0x55, ..]) => frame(0, false),
            ([.., 0x89, 0x84, 0x24, _, _, 0xf0..=0xff, 0xff], [0x55, ..]) => frame(0, false),
            (
                [.., 0x89, 0x84, 0x24, _, _, 0xf0..=0xff, 0xff, 0x55],
                [0x48, 0x81 | 0x83, 0xec, ..],
            ) => frame(8, false),
            // A leaf's prologue: `sub rsp`, then `mov [rsp + n], rbp`.
            (_, [0x48, 0x81, 0xec, _, 0, 0, 0, 0x48, 0x89, 0x6c, 0x24, ..]) => frame(0, false),
            ([.., 0x48, 0x81, 0xec, size, 0, 0, 0], [0x48, 0x89, 0x6c, 0x24, ..]) => {
                frame(u32::from(*size), false)
            }
            // The entry barrier that follows either from JDK 20: `cmp [r15 + n], epoch`, `jne`.
            ([.., 0x55, 0x48, 0x83, 0xec, size], [0x41, 0x81, 0x7f, ..])
            | ([.., 0x48, 0x89, 0x6c, 0x24, size], [0x41, 0x81, 0x7f, ..])
            | (
                [.., 0x55, 0x48, 0x83, 0xec, size, 0x41, 0x81, 0x7f, _, _, _, _, _],
                [0x0f, 0x85, ..],
            )
            | (
                [.., 0x48, 0x89, 0x6c, 0x24, size, 0x41, 0x81, 0x7f, _, _, _, _, _],
                [0x0f, 0x85, ..],
            ) => frame(u32::from(*size) + 8, false),
            // Epilogue: `add rsp`, `pop rbp`, the safepoint poll, `ret`.
            ([.., 0x48, 0x83, 0xc4, _] | [.., 0x48, 0x81, 0xc4, _, _, 0, 0], [0x5d, rest @ ..])
                if is_return(rest) =>
            {
                frame(8, true)
            }
            ([.., 0x5d], _) if is_return(after) => frame(0, false),
            (
                [.., 0x5d, 0x49, 0x3b, 0x67, _] | [.., 0x5d, 0x49, 0x3b, 0xa7, _, _, 0, 0],
                [0x0f, 0x87, ..],
            )
            | ([.., 0x49, 0x3b, 0x67, _, 0x0f, 0x87, _, _, _, _], [0xc3, ..])
            | ([.., 0x49, 0x3b, 0xa7, _, _, 0, 0, 0x0f, 0x87, _, _, _, _], [0xc3, ..])
            | ([.., 0x5d, 0x4d, 0x8b, 0x97, _, _, 0, 0], [0x41, 0x85, 0x02, 0xc3, ..])
            | ([.., 0x5d, 0x4d, 0x8b, 0x97, _, _, 0, 0, 0x41, 0x85, 0x02], [0xc3, ..]) => {
                frame(0, false)
            }
            _ => None,
        }
    }

    /// The poll and `ret` that end a method: `cmp rsp` and `ja` from JDK 16, a load and `test` before.
    fn is_return(code: &[u8]) -> bool {
        matches!(
            code,
            [0x49, 0x3b, 0x67, _, 0x0f, 0x87, _, _, _, _, 0xc3, ..]
                | [0x49, 0x3b, 0xa7, _, _, 0, 0, 0x0f, 0x87, _, _, _, _, 0xc3, ..]
                | [0x4d, 0x8b, 0x97, _, _, 0, 0, 0x41, 0x85, 0x02, 0xc3, ..]
        )
    }

    #[test]
    fn every_instruction_of_a_prologue_and_an_epilogue_finds_the_return_address() {
        let instructions: [(&[u8], Option<u32>); 11] = [
            (&[0x89, 0x84, 0x24, 0x00, 0xc0, 0xfe, 0xff], Some(0)),
            (&[0x55], Some(0)),
            (&[0x48, 0x83, 0xec, 0x20], Some(8)),
            (&[0x41, 0x81, 0x7f, 0x20, 1, 0, 0, 0], Some(0x28)),
            (&[0x0f, 0x85, 0x40, 0, 0, 0], Some(0x28)),
            (&[0x8b, 0xc6], None),
            (&[0x48, 0x83, 0xc4, 0x20], None),
            (&[0x5d], Some(8)),
            (&[0x49, 0x3b, 0x67, 0x28], Some(0)),
            (&[0x0f, 0x87, 1, 0, 0, 0], Some(0)),
            (&[0xc3], Some(0)),
        ];
        let method = instructions.iter().flat_map(|(bytes, _)| bytes.iter().copied());
        let code: Vec<u8> = [0x90; BEFORE].into_iter().chain(method).chain([0xf4; AFTER]).collect();
        let mut at = BEFORE;
        for (bytes, expected) in instructions {
            let found =
                partial_frame(code[..at].last_chunk().unwrap(), code[at..].first_chunk().unwrap());
            assert_eq!(found.map(|frame| frame.bytes), expected, "at {bytes:x?}");
            at += bytes.len();
        }
    }
}
