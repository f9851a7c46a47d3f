/** What Nodekeel's own modules know of particular DRA drivers. Not API. */
@NullMarked
package io.nodekeel.api.internal.device;

import org.jspecify.annotations.NullMarked;
