#nullable enable
using System;

namespace Cantrip
{
    /// <summary>
    /// Something that happened. It is a copy, and can be kept. Only its data must be read before its callback returns,
    /// or before the next poll.
    /// </summary>
    public readonly unsafe struct WorldEvent
    {
        private readonly Native.Event fields;
        private readonly long loan; // by which the world knows whether the data is still there

        internal WorldEvent(World world, in Native.Event fields, long loan) =>
            (World, this.fields, this.loan) = (world, fields, loan);

        public World World { get; }
        public WorldEventType Type => fields.Type;

        /// <summary>Which clip it is of, or none.</summary>
        public ClipId Clip => Type.IsOfClip() ? (ClipId)fields.Kind : ClipId.None;
        /// <summary>Which notice it is, or none.</summary>
        public EventId Notice => Type == WorldEventType.Notice ? (EventId)fields.Kind : EventId.None;
        /// <summary>Which <c>extern action</c> it is of, or none.</summary>
        public ActionId ActionKind => Type.IsOfAction() ? (ActionId)fields.Kind : ActionId.None;

        /// <summary>Exactly when, which is seldom on a frame. Start its animation or sound that far in.</summary>
        public Flicks Time => fields.Time;
        /// <summary>Shared by a clip's enter, updates and exit, and by an action's start and cancel.</summary>
        public ulong Id => fields.Id;
        /// <summary>Whom it is about.</summary>
        public UnitHandle Unit => fields.Unit;
        /// <summary>Whose cast or buff caused it. None for the game's own inputs.</summary>
        public UnitHandle Source => fields.Source;
        public SkillId Skill => fields.Skill;
        public BuffId Buff => fields.Buff;
        /// <summary>The projectile or field whose script did this: see <see cref="World.TryGetPlace"/>.</summary>
        public EffectHandle Effect => fields.Effect;
        public Novelty Novelty => fields.Novelty;

        public TrackId Track => fields.Track;
        /// <summary>For a clip's exit and an action's cancel.</summary>
        public Reason Reason => fields.Reason;
        /// <summary>Of a clip, from 0 to 1.</summary>
        public double Progress => fields.Progress;
        /// <summary>Of a clip, or forever for one that a block holds open.</summary>
        public Flicks Length => fields.Length;
        /// <summary>For <see cref="World.FinishAction"/>.</summary>
        public ActionHandle Action => fields.Action;

        /// <summary>The message of a fault or a log. Each read makes a string.</summary>
        public string Text => Decode(fields.Text);
        /// <summary>Where that is. It is empty if the pack was stripped. Each read makes a string.</summary>
        public string File => Decode(fields.File);
        public uint Line => fields.Line;
        public uint Column => fields.Column;

        /// <summary>The bytes in its data: 8 for each cell.</summary>
        public int DataSize => (int)fields.DataSize;

        private void* Data => World is not null && World.StillLends(loan)
            ? (void*)fields.Data
            : throw new InvalidOperationException("An event's data is gone after its callback, or the next poll.");

        /// <summary>Whether it is this notice. If so, it also gives the data.</summary>
        public bool Is<T>(Typed<EventId, T> notice, out T data) where T : unmanaged =>
            ReadIf(Notice != EventId.None && Notice == notice.Id, out data);

        /// <summary>Whether it is an enter, update or exit of this clip. If so, it also gives the arguments.</summary>
        public bool Is<T>(Typed<ClipId, T> clip, out T data) where T : unmanaged =>
            ReadIf(Clip != ClipId.None && Clip == clip.Id, out data);

        /// <summary>Whether it is a start or cancel of this action. If so, it also gives the arguments.</summary>
        public bool Is<T>(Typed<ActionId, T> action, out T data) where T : unmanaged =>
            ReadIf(ActionKind != ActionId.None && ActionKind == action.Id, out data);

        /// <summary>Copies its data as it lies, for a log's values or for a pack that has no generated class.</summary>
        public void CopyData(Span<byte> destination)
        {
            new ReadOnlySpan<byte>(Data, DataSize).CopyTo(destination);
            GC.KeepAlive(World);
        }

        internal void Read<T>(out T data) where T : unmanaged
        {
            if (Cells.SizeOf<T>() != DataSize)
                throw new CantripException(Result.ErrorArgument, $"{typeof(T)} is not the size of this event's data");
            Cells.Read(Data, out data);
            GC.KeepAlive(World);
        }

        private bool ReadIf<T>(bool matches, out T data) where T : unmanaged
        {
            data = default;
            if (matches) Read(out data);
            return matches;
        }

        private string Decode(IntPtr text)
        {
            if (World is null) return "";
            World.Pack.Retain();
            try { return Native.Text(text); }
            finally { World.Pack.Release(); }
        }
    }

    internal static class WorldEventTypes
    {
        internal static bool IsOfClip(this WorldEventType type) =>
            type is WorldEventType.ClipEnter or WorldEventType.ClipUpdate or WorldEventType.ClipExit;

        internal static bool IsOfAction(this WorldEventType type) =>
            type is WorldEventType.ActionStart or WorldEventType.ActionCancel;
    }
}
