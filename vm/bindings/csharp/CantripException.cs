#nullable enable
using System;

namespace Cantrip
{
    /// <summary>A call was wrong, or could not make what it was to return.</summary>
    public sealed class CantripException : Exception
    {
        internal CantripException(Result result, string problem = "")
            : base(problem.Length > 0 ? problem : Native.Text(Native.ct_result_text(result))) => Result = result;

        /// <summary>What the VM answered.</summary>
        public Result Result { get; }
    }
}
