#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Cantrip
{
    /// <summary>
    /// What the <c>user</c> of a native callback stands for. The VM calls only the static methods here, as compilers
    /// that work ahead of time require, and no exception leaves them.
    /// </summary>
    internal sealed unsafe class Receiver
    {
        // These fields keep the delegates, and so their addresses, alive.
        private static readonly EventCallback HearDelegate = Hear;
        private static readonly QueryCallback AnswerDelegate = Answer;
        private static readonly ChangeCallback TellDelegate = Tell;
        private static readonly SendCallback SendDelegate = Send;

        private readonly World world;
        private GCHandle self; // weak, or a world that the game has dropped could never be collected

        internal Receiver(World world)
        {
            this.world = world;
            self = GCHandle.Alloc(this, GCHandleType.Weak);
        }

        internal delegate void Answerer(Native.Question* question);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void EventCallback(IntPtr world, Native.Event* heard, IntPtr user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void QueryCallback(IntPtr world, Native.Question* question, IntPtr user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void ChangeCallback(Native.Change* change, IntPtr user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void SendCallback(uint peer, void* bytes, nint size, IntPtr user);

        internal static IntPtr ForEvents { get; } = Marshal.GetFunctionPointerForDelegate(HearDelegate);
        internal static IntPtr ForQueries { get; } = Marshal.GetFunctionPointerForDelegate(AnswerDelegate);
        internal static IntPtr ForChanges { get; } = Marshal.GetFunctionPointerForDelegate(TellDelegate);
        internal static IntPtr ForMessages { get; } = Marshal.GetFunctionPointerForDelegate(SendDelegate);

        internal IntPtr User => GCHandle.ToIntPtr(self);

        /// <summary>Its type is the one that the callback which the VM was given expects.</summary>
        internal Delegate? Handler { get; set; }

        internal void Free() => self.Free();

        private static Receiver? Find(IntPtr user) =>
            GCHandle.FromIntPtr(user).Target is Receiver found && !found.world.IsDisposed ? found : null;

        [MonoPInvokeCallback(typeof(EventCallback))]
        private static void Hear(IntPtr world, Native.Event* heard, IntPtr user)
        {
            if (Find(user) is not { Handler: Action<WorldEvent> handler } receiver) return;
            try { receiver.world.Deliver(handler, *heard); }
            catch (Exception thrown) { receiver.world.ThrowLater(thrown); }
        }

        [MonoPInvokeCallback(typeof(QueryCallback))]
        private static void Answer(IntPtr world, Native.Question* question, IntPtr user)
        {
            if (Find(user) is not { Handler: Answerer handler } receiver) return;
            try { handler(question); }
            catch (Exception thrown) { receiver.world.ThrowLater(thrown); }
        }

        [MonoPInvokeCallback(typeof(ChangeCallback))]
        private static void Tell(Native.Change* change, IntPtr user)
        {
            if (Find(user) is not { Handler: Action<Change> handler } receiver) return;
            try { handler(new Change(*change)); }
            catch (Exception thrown) { receiver.world.ThrowLater(thrown); }
        }

        [MonoPInvokeCallback(typeof(SendCallback))]
        private static void Send(uint peer, void* bytes, nint size, IntPtr user)
        {
            if (Find(user) is not { Handler: Sender handler } receiver) return;
            try { handler(peer, new ReadOnlySpan<byte>(bytes, (int)size)); }
            catch (Exception thrown) { receiver.world.ThrowLater(thrown); }
        }

        /// <summary>IL2CPP and Mono know this attribute by its name, whoever declares it.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type delegateType) => DelegateType = delegateType;

            public Type DelegateType { get; }
        }
    }
}
