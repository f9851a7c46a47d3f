/** What a watched kind is, and how its objects are parsed, keyed and looked up. */
@NullMarked
package io.nodekeel.kubernetes.internal.kind;

import org.jspecify.annotations.NullMarked;
