/** The kind SchedulingShard and the settings of its usage database. */
@NullMarked
package io.nodekeel.scheduling.model.shard;

import org.jspecify.annotations.NullMarked;
