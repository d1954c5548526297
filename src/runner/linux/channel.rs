//! Whole JSON messages, with open files beside them, over a Unix socket.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::retry_on_intr;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_MESSAGE_BYTES: usize = 192 << 10;

thread_local!(static BUFFER: std::cell::RefCell<Vec<u8>> = vec![0; MAX_MESSAGE_BYTES].into());

pub struct Channel(pub OwnedFd);

impl Channel {
    pub fn pair() -> io::Result<(Channel, OwnedFd)> {
        let (kind, flags) = (SocketType::SEQPACKET, SocketFlags::CLOEXEC);
        let (ours, theirs) = rustix::net::socketpair(AddressFamily::UNIX, kind, flags, None)?;
        Ok((Channel(ours), theirs))
    }

    pub fn send(&self, message: &impl Serialize, fds: &[OwnedFd]) -> io::Result<()> {
        let bytes = serde_json::to_vec(message)?;
        let fds: Vec<BorrowedFd> = fds.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut beside = SendAncillaryBuffer::new(&mut space);
        if !fds.is_empty() {
            beside.push(SendAncillaryMessage::ScmRights(&fds));
        }
        let parts = [IoSlice::new(&bytes)];
        retry_on_intr(|| rustix::net::sendmsg(self, &parts, &mut beside, SendFlags::NOSIGNAL))?;
        Ok(())
    }

    /// A closed socket is an error.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        BUFFER.with_borrow_mut(|buffer| {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
            let mut beside = RecvAncillaryBuffer::new(&mut space);
            let received = retry_on_intr(|| {
                let parts = &mut [IoSliceMut::new(buffer)];
                rustix::net::recvmsg(self, parts, &mut beside, RecvFlags::CMSG_CLOEXEC)
            })?;
            let mut fds = Vec::new();
            for message in beside.drain() {
                if let RecvAncillaryMessage::ScmRights(rights) = message {
                    fds.extend(rights);
                }
            }
            Ok((serde_json::from_slice(&buffer[..received.bytes])?, fds))
        })
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
