using System;
using System.IO;
using Cantrip;

namespace Checks
{
    /// <summary>The fight of ../fight.c, through the binding.</summary>
    internal sealed class Fight : IDisposable
    {
        private const int Units = 8, Frames = 3600, Inputs = 32;

        private readonly World world;
        private readonly UnitHandle[] units = new UnitHandle[Units];
        private ulong digest, events, dice;

        private Fight(Pack pack) =>
            world = new World(pack, new() { Seed = 11, Step = Flicks.Second / 50, Fuel = 5000 });

        public void Dispose() => world.Dispose();

        internal static string Play()
        {
            using Pack pack = Roster.Load(File.ReadAllBytes("roster.ctb"));
            using var fight = new Fight(pack);
            return fight.PlayFrames();
        }

        private string PlayFrames()
        {
            world.OnClip(ClipId.None, Hear, Hear, Hear);
            world.Listen(WorldEventType.Notice);
            world.Listen(WorldEventType.Fault);
            for (int frame = 0; frame < Frames; frame++)
            {
                try { Note((ulong)GiveInput(ref units[frame % Units])); }
                catch (CantripException wrong) { Note((ulong)wrong.Result); }
                Note((ulong)world.Advance(Flicks.Second / 60));
                while (world.Poll(out WorldEvent heard)) Hear(heard);
                ReadUnit(units[frame % Units]);
            }
            return $"{events} events, digest {digest:x16}, checksum {world.Checksum():x16}";
        }

        private void Note(ulong word) => digest = (digest ^ digest >> 29 ^ word) * 1099511628211;

        private void NoteNumber(double number) => Note((ulong)BitConverter.DoubleToInt64Bits(number));

        private uint Roll(int sides)
        {
            dice = dice * 6364136223846793005 + 1;
            return (uint)(dice >> 33) % (uint)sides;
        }

        private uint Any<TId>() where TId : unmanaged, Enum => 1 + Roll(world.Pack.Count<TId>());

        private void Hear(WorldEvent heard)
        {
            ulong[] words =
            {
                (ulong)heard.Type, (uint)heard.Clip | (uint)heard.Notice, (ulong)heard.Time.Count, heard.Id,
                heard.Unit.Bits, heard.Source.Bits, (ulong)heard.Skill, (ulong)heard.Buff, (ulong)heard.Track,
                (ulong)heard.Reason, (ulong)heard.Length.Count, heard.Effect.Bits, heard.Line, heard.Column,
            };
            foreach (ulong word in words) Note(word);
            NoteNumber(heard.Progress);
            byte[] data = new byte[heard.DataSize];
            heard.CopyData(data);
            for (int at = 0; at < data.Length; at += sizeof(ulong)) Note(BitConverter.ToUInt64(data, at));
            events++;
        }

        private Result GiveInput(ref UnitHandle slot)
        {
            UnitHandle unit = slot, other = units[Roll(Units)];
            var skill = (SkillId)Any<SkillId>();
            uint small = Roll(3);
            var place = new Vec(Roll(64) / 8.0, 0, Roll(64) / 8.0);
            var aim = new CastOptions { Target = small > 0 ? UnitHandle.None : other, Aim = (Aim)small, At = place };
            var dose = new ApplyOptions { Source = other, Duration = small * Flicks.Second, Stacks = small, Level = 2 };
            var late = new ServerTime { Started = world.Now - Flicks.Second / 4, Now = world.Now };
            if (!world.IsAlive(unit))
            {
                world.Despawn(unit);
                var options = new SpawnOptions { Team = (int)small, Position = place, Key = dice };
                options.Facing = new Vec(1, 0, 0);
                return world.Spawn((UnitKindId)Any<UnitKindId>(), options, out slot);
            }
            return Roll(Inputs) switch
            {
                0 => world.SetVelocity(unit, small > 0 ? default : place),
                1 => world.Steer(unit, place),
                2 => world.Teleport(unit, place),
                3 => world.SetPosition(unit, place),
                4 => world.SetFacing(unit, place),
                5 => world.Stop(unit),
                6 => world.LetGo(unit),
                7 => world.LearnSkill(unit, skill, small),
                8 => world.SetSlot(unit, 1 + small, skill),
                9 => world.TakeTalent(unit, (TalentId)Any<TalentId>(), out _),
                10 => world.RefundTalent(unit, (TalentId)Any<TalentId>(), out _),
                11 => world.ResetTalents(unit),
                12 => world.Attach(unit, (PartId)Any<PartId>()),
                13 => world.Enable(unit, (PartId)Any<PartId>(), small > 0),
                14 => world.Detach(unit, (PartId)Any<PartId>()),
                15 => world.Apply(unit, (BuffId)Any<BuffId>(), dose),
                16 => world.Remove(unit, (BuffId)Any<BuffId>()),
                17 => world.SetParent(unit, other),
                18 => world.SetAttribute(unit, Roster.Attributes.Mana, 500),
                19 => world.Follow(unit, skill, late, aim),
                _ => LearnAndCast(unit, skill, 1 + small, aim),
            };
        }

        private Result LearnAndCast(UnitHandle unit, SkillId skill, uint level, CastOptions aim)
        {
            world.SetSkill(unit, skill, level);
            return world.Cast(unit, skill, aim);
        }

        private void ReadUnit(UnitHandle unit)
        {
            if (!world.Exists(unit)) return;
            NoteNumber(world.GetAttribute(unit, Roster.Attributes.Hp));
            NoteNumber(world.GetPosition(unit).X);
            NoteNumber(world.GetPosition(unit).Z);
            NoteNumber(world.GetFacing(unit).X);
            Note(world.IsBusy(unit) ? 1u : 0);
        }
    }
}
