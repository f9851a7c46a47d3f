/** Calls to Nebius: channels, headers, deadlines, retries, paging and errors. */
@NullMarked
package io.nodekeel.nebius.internal.rpc;

import org.jspecify.annotations.NullMarked;
