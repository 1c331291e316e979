#nullable enable
using System;

namespace Cantrip
{
    // Each of these mirrors an enum of cantrip.h. Later releases may add values.

    /// <summary>How a call went. Those below zero are errors.</summary>
    public enum Result
    {
        Ok = 0,
        /// <summary>Time stopped early. Poll the events, and advance the rest.</summary>
        More = 1,
        /// <summary>The rules of the fight said no.</summary>
        Refused = 2,
        /// <summary>The replay is over.</summary>
        Ended = 3,
        /// <summary>Time stopped at the first instant that differs from the replay.</summary>
        Differs = 4,
        /// <summary>An unknown id, a wrong size or a number that is not finite.</summary>
        ErrorArgument = -1,
        /// <summary>What the handle named is gone.</summary>
        ErrorStale = -2,
        /// <summary>A capacity of the world is used up, or a buffer is too small.</summary>
        ErrorFull = -3,
        ErrorMemory = -4,
        /// <summary>The bytes are not a sound pack, or it is not the pack that was expected.</summary>
        ErrorPack = -5,
        /// <summary>A later release of the VM is needed.</summary>
        ErrorVersion = -6,
        /// <summary>This callback may not make that call.</summary>
        ErrorBusy = -7,
        /// <summary>Floating point is set up so that fights would differ from other machines'.</summary>
        ErrorPlatform = -8,
        /// <summary>A script faulted. The call did the rest of its work.</summary>
        ErrorScript = -9,
        /// <summary>The bytes are not a sound snapshot, save, replay or message.</summary>
        ErrorData = -10,
    }

    /// <summary>What a declaration is.</summary>
    public enum Kind
    {
        String = 0,
        Unit = 1,
        Skill = 2,
        Buff = 3,
        Attribute = 4,
        State = 5,
        Tag = 6,
        Event = 7,
        Clip = 8,
        Track = 9,
        Action = 10,
        Query = 11,
        Projectile = 12,
        Field = 13,
        Talent = 14,
        TalentTree = 15,
        Part = 16,
        Variable = 17,
    }

    /// <summary>What came of pressing a skill's button.</summary>
    public enum CastAnswer
    {
        Started = 0,
        Queued = 1,
        UnknownSkill = 2,
        Dead = 3,
        Blocked = 4,
        OnCooldown = 5,
        CannotAfford = 6,
        NoTarget = 7,
        OutOfRange = 8,
        Faulted = 9,
    }

    /// <summary>What <see cref="CastOptions.At"/> is.</summary>
    public enum Aim
    {
        None = 0,
        Point = 1,
        Direction = 2,
    }

    /// <summary>Why a talent can or cannot change by a rank.</summary>
    public enum TalentAnswer
    {
        Ok = 0,
        /// <summary>It is in none of the unit's trees.</summary>
        Unknown = 1,
        Dead = 2,
        AtMaximum = 3,
        /// <summary>A unit starts with it or never has it.</summary>
        OnlyGiven = 4,
        Excluded = 5,
        TierLocked = 6,
        NeedsTalent = 7,
        NotLinked = 8,
        NoPoints = 9,
        NotTaken = 10,
        StillNeeded = 11,
        Faulted = 12,
    }

    /// <summary>How a cast leaves a point at which it waits for the server.</summary>
    public enum Verdict
    {
        GoOn = 0,
        Jump = 1,
        Replay = 2,
    }

    /// <summary>What a <see cref="WorldEvent"/> tells of.</summary>
    public enum WorldEventType
    {
        ClipEnter = 1,
        ClipUpdate = 2,
        ClipExit = 3,
        /// <summary>An event that the library or a script declares.</summary>
        Notice = 4,
        /// <summary>Carry the action out, and then call <see cref="World.FinishAction"/>.</summary>
        ActionStart = 5,
        ActionCancel = 6,
        Fault = 7,
        Log = 8,
    }

    /// <summary>Why a clip or an action ended.</summary>
    public enum Reason
    {
        Finished = 0,
        Failed = 1,
        Interrupted = 2,
        Stopped = 3,
        Abandoned = 4,
        Expired = 5,
        Cleared = 6,
        Removed = 7,
        Replaced = 8,
        OwnerDied = 9,
        Faulted = 10,
        Reloaded = 11,
    }

    /// <summary>Whether the game has had an event before, in a run that it has since rolled back.</summary>
    public enum Novelty
    {
        New = 0,
        Repeated = 1,
        /// <summary>It has, but with another time or other data.</summary>
        Revised = 2,
    }

    /// <summary>What became of something when a save was loaded with an edited pack.</summary>
    public enum ChangeType
    {
        Cancelled = 1,
        Restarted = 2,
        Dropped = 3,
    }

    /// <summary>The ways in which a fight can differ from its replay.</summary>
    [Flags]
    public enum Aspects : uint
    {
        None = 0,
        Attributes = 1,
        Positions = 2,
        Buffs = 4,
        Cooldowns = 8,
        Random = 16,
        Events = 32,
        Clips = 64,
        Queries = 128,
        Inputs = 256,
    }

    /// <summary>By how much a server shortens the wind-up of a client's cast.</summary>
    public enum Shortening
    {
        OneWay = 0,
        BothWays = 1,
        Never = 2,
    }
}
